// The join form. The address may fill it in: ?server=, ?name=, ?template= and ?looks=.
import { type Client, connect, type Creation } from "troupe-client";
import { Wardrobe } from "troupe-client/three";
import { byId, messageOf, setText } from "./dom.js";
import { guestSecret } from "./guest.js";
import { play } from "./play.js";
import type { Stage } from "./world/stage.js";

declare global {
  interface Window {
    /** To try the package from the browser's console. */
    troupe?: Client;
    stage?: Stage;
  }
}

const query = new URLSearchParams(location.search);
const field = (id: string) => byId(id, HTMLInputElement);
const typed = (id: string) => field(id).value.trim();

function creation(): Creation {
  const pairs = typed("looks").split(",").filter(Boolean);
  const looks = pairs.map((pair): [string, string] => {
    const [choice = "", option = ""] = pair.split("=");
    return [choice.trim(), option.trim()];
  });
  return {
    ...(typed("template") !== "" && { template: typed("template") }),
    ...(looks.length > 0 && { looks: Object.fromEntries(looks) }),
  };
}

let loading: Promise<Wardrobe> | undefined;

async function join(): Promise<void> {
  // First, or the character would stand in the world while its player waits for the art.
  const wardrobe = await (loading ??= Wardrobe.load("art/wardrobe.json")).catch(
    (error: unknown) => {
      loading = undefined;
      throw error;
    },
  );
  const url = typed("server");
  const secret = await guestSecret(url);
  const client = await connect({
    url,
    guestSecret: secret,
    name: typed("name"),
    create: creation(),
  });
  localStorage.setItem("troupe name", typed("name"));
  // A fresh page is the surest way to let go of a whole game.
  client.on("close", ({ error }) => {
    sessionStorage.setItem("troupe ended", JSON.stringify({ url, why: error?.message ?? "" }));
    location.reload();
  });
  byId("join", HTMLElement).hidden = true;
  byId("game", HTMLElement).hidden = false;
  window.troupe = client;
  window.stage = play(client, wardrobe, Number(query.get("fps") ?? Infinity));
}

field("name").value = localStorage.getItem("troupe name") ?? "";
for (const id of ["name", "server", "template", "looks"])
  field(id).value = query.get(id) ?? field(id).value;
const ended = sessionStorage.getItem("troupe ended");
sessionStorage.removeItem("troupe ended");
if (ended !== null) {
  const { url, why } = JSON.parse(ended) as { url: string; why: string };
  field("server").value = url;
  setText("refusal", why);
}

const enter = byId("enter", HTMLButtonElement);
enter.disabled = false;
byId("join-form", HTMLFormElement).onsubmit = (event) => {
  event.preventDefault();
  enter.disabled = true;
  join()
    .catch((error: unknown) => setText("refusal", messageOf(error)))
    .finally(() => (enter.disabled = false));
};
