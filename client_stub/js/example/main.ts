// The join form. ?server= and ?name= fill it in.
import { type Client, connect, newGuestSecret } from "troupe-client";
import { byId, setText } from "./dom.js";
import { play } from "./game.js";

declare global {
  interface Window {
    /** To try the package from the browser's console. */
    troupe?: Client;
  }
}

const form = byId("join", HTMLFormElement);
const name = byId("name", HTMLInputElement);
const server = byId("server", HTMLInputElement);
const enter = byId("enter", HTMLButtonElement);

// One for each server, so that none learns the secret of another.
async function guestSecret(url: string): Promise<string> {
  const key = `troupe secret ${url}`;
  const secret = localStorage.getItem(key) ?? (await newGuestSecret());
  localStorage.setItem(key, secret);
  return secret;
}

function showForm(shown: boolean, refusal = ""): void {
  form.hidden = !shown;
  byId("game", HTMLElement).hidden = shown;
  setText("refusal", refusal);
}

async function join(): Promise<void> {
  const url = server.value.trim();
  const client = await connect({
    url,
    guestSecret: await guestSecret(url),
    name: name.value.trim(),
    create: {},
  });
  window.troupe = client;
  localStorage.setItem("troupe name", name.value);
  client.on("close", ({ error }) => showForm(true, error?.message));
  showForm(false);
  play(client);
}

const query = new URLSearchParams(location.search);
name.value = query.get("name") ?? localStorage.getItem("troupe name") ?? "";
server.value = query.get("server") ?? server.value;
form.onsubmit = (event) => {
  event.preventDefault();
  enter.disabled = true;
  join()
    .catch((error: unknown) =>
      showForm(true, error instanceof Error ? error.message : String(error)),
    )
    .finally(() => (enter.disabled = false));
};
