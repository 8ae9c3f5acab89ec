// Bots on the Colyseus SDK: node load.ts HOST:PORT SCENARIO BOTS HALF_WIDTH_M WARM_UP_S SECONDS
// It reports as `troupe-bots load --json` does.
import { setTimeout as sleep } from "node:timers/promises";

import { Client } from "@colyseus/sdk";

import type { JoinOptions } from "./protocol.ts";
import { Wanderer } from "./wanderer.ts";

// The rest only count what they get, so that this process keeps up with the server.
const DECODING_BOTS = 50;
const JOINING_AT_ONCE = 50;

const [address, scenario] = process.argv.slice(2);
const [bots, halfWidthM, warmUpSeconds, seconds] = process.argv.slice(4).map(Number);

const sdk = new Client(`ws://${address}`);
const views: (() => number)[] = [];
const starters: (() => void)[] = [];
let playing = false;
let connected = 0;
let bytes = 0;
let patches = 0;

async function join(number: number): Promise<void> {
  const wanderer = new Wanderer(number, halfWidthM * 100, scenario === "twitch");
  const options: JoinOptions = { name: `Bot-abcdefgh-${number}`, x: wanderer.x, z: wanderer.z };
  const room = await sdk.joinOrCreate(scenario, options);
  connected++;
  room.onLeave(() => connected--);
  const decodes = number % Math.ceil(bots / DECODING_BOTS) === 0;
  if (decodes) views.push(() => room.state.players.size - 1);
  const decode = room.connection.events.onmessage;
  const send = room.sendBytes.bind(room);
  // While half are running, every tick brings each client one patch. A bot plays a tick for each,
  // so a server that falls behind gets no more input a tick than one that keeps up.
  room.connection.events.onmessage = (event: { data: ArrayBuffer }) => {
    bytes += event.data.byteLength;
    patches++;
    if (decodes) decode?.(event);
    if (playing) wanderer.play(send);
  };
  starters.push(() => wanderer.start(send));
}

for (let first = 0; first < bots; first += JOINING_AT_ONCE) {
  const count = Math.min(JOINING_AT_ONCE, bots - first);
  await Promise.all(Array.from({ length: count }, (_, offset) => join(first + offset)));
}
for (const start of starters) start();
playing = true;
await sleep(warmUpSeconds * 1000);

console.error("measuring");
bytes = patches = 0;
const startMs = performance.now();
await sleep(seconds * 1000);
const clientSeconds = (bots * (performance.now() - startMs)) / 1000;
const report = {
  connected,
  ticks_per_second: patches / clientSeconds,
  visible: views.reduce((sum, view) => sum + view(), 0) / views.length,
  bytes_per_client_second: bytes / clientSeconds,
  packets_per_client_second: patches / clientSeconds,
};
process.stdout.write(`${JSON.stringify(report)}\n`, () => process.exit(connected === bots ? 0 : 1));
