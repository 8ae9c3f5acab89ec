// The line under the log: talk where the game has chat, and commands.
import { byId, messageOf } from "../dom.js";
import type { Game } from "../game.js";
import type { Saltmarsh } from "../saltmarsh.js";
import { tell } from "./log.js";
import type { Panels } from "./panels.js";
import { toast } from "./toast.js";

export function listenToChat(game: Game, panels: Panels, saltmarsh: Saltmarsh | undefined): void {
  const { client } = game;
  // These are for troupe-client to answer, and the server knows none of them.
  const reads: Record<string, (() => void) | undefined> = {
    help: () => panels.open("help"),
    sheet: () => panels.open("gear"),
    paperdoll: () => panels.open("gear"),
    chest: () => panels.open("chest"),
    catalog: () => panels.open("recipes"),
    who: () => tell(`In view: ${client.who().join(", ")}`),
    zone: () => tell(`You are in ${game.zone.name}.`),
  };
  const run = async (line: string) => {
    const word = line.split(/\s/)[0]?.toLowerCase() ?? "";
    if (Object.hasOwn(reads, word)) return reads[word]?.();
    try {
      const { result } = await client.command(line);
      if (result !== undefined && result !== null) tell(JSON.stringify(result));
      if (word === "open") panels.open("chest");
    } catch (error) {
      const isTerminals = messageOf(error).includes("is not a command for the server");
      toast(isTerminals ? `“${word}” works only in a terminal. Try help.` : messageOf(error));
    }
  };

  const input = byId("line", HTMLInputElement);
  input.placeholder = saltmarsh ? "Chat, or /help" : "A command, or help";
  input.onkeydown = ({ key }) => {
    if (key === "Escape") input.blur();
  };
  byId("chat", HTMLFormElement).onsubmit = (event) => {
    event.preventDefault();
    const line = input.value.trim();
    input.value = "";
    input.blur();
    if (line === "") return;
    if (saltmarsh && !line.startsWith("/") && line !== "help") saltmarsh.say(line);
    else void run(line.replace(/^\//, ""));
  };
}
