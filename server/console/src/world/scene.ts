import { path } from "../api/client";
import type { Figure, Scene } from "../api/types";
import type { Context } from "../page";

const mostShown = 1000;
// Each page costs the server a part of a tick.
const mostPages = 5;

function isPlayer({ kind }: Figure): boolean {
  return kind === "player";
}

/** The server lists characters as they came, so in a crowd the players are on the later pages. */
export async function loadScene(
  { client }: Context,
  zone: string,
  instance: string,
  mostPlayers: number,
): Promise<Scene> {
  const route = path`zones/${zone}?instance=${instance}&limit=${String(mostShown)}`;
  const first = await client.get<Scene>(route);
  const players = first.characters.filter(isPlayer);
  const wanted = Math.min(mostPlayers, mostShown);
  let { next } = first;
  for (let pages = 1; next && players.length < wanted && pages < mostPages; ++pages) {
    const page = await client.get<Scene>(route + path`&after=${next}`);
    players.push(...page.characters.filter(isPlayer));
    next = page.next;
  }
  const others = first.characters.filter((each) => !isPlayer(each));
  return { ...first, characters: [...players, ...others].slice(0, mostShown) };
}
