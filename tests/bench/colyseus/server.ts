// The workloads on Colyseus, with no persistence, collision or item rules: node server.ts
import type { AddressInfo } from "node:net";

import { type Client, Room, Server } from "@colyseus/core";
import { Encoder, type SchemaType, StateView, schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

import {
  CROUCH_CM_PER_TICK,
  type JoinOptions,
  Message,
  RUN_CM_PER_TICK,
  TICK_MS,
  radians,
} from "./protocol.ts";

const VIEW_CM = 3000;
const LEAVE_CM = 3100;
// Troupe reviews each view every tick. Four times a second is enough for most games, and cheaper.
const TICKS_PER_REVIEW = 5;

Encoder.BUFFER_SIZE = 1024 * 1024;

const Player = schema(
  {
    name: t.string(),
    x: t.int16(),
    y: t.int16(),
    z: t.int16(),
    yaw: t.uint8(),
    head: t.int8(),
    stance: t.uint8(),
    action: t.uint8(), // the kind in the low 2 bits and a count above, so that a repeat shows
    looks: t.uint16(),
    hat: t.uint8(),
    shirt: t.uint8(),
    pants: t.uint8(),
    body: t.uint8(),
    legs: t.uint8(),
    feet: t.uint8(),
    hand: t.uint8(),
    pack: t.uint8(),
  },
  "Player",
);
type Player = SchemaType<typeof Player>;

const OpenState = schema({ players: t.map(Player) }, "OpenState");
const FilteredState = schema({ players: t.map(Player).view() }, "FilteredState");
type State = SchemaType<typeof OpenState>;

// What the server knows of a player and does not send.
interface Body {
  client: Client;
  player: Player;
  x: number;
  z: number;
  running: boolean;
  seen: Set<Body>;
}

class OpenRoom extends Room<{ state: State }> {
  state: State = new OpenState();
  protected bodies = new Map<Client, Body>();

  onCreate(options: { capacity: number }): void {
    this.maxClients = options.capacity;
    this.patchRate = null; // each tick sends its own patch
    this.setTimestep(() => {
      this.step();
      this.broadcastPatch();
    }, TICK_MS);

    this.handle(Message.steer, (body, bytes) => {
      body.running = bytes[0] === 1;
      body.player.yaw = bytes[1];
      body.player.head = (bytes[2] << 24) >> 24;
    });
    this.handle(Message.report, ({ player }, bytes) => {
      player.x = bytes[0] | ((bytes[1] << 24) >> 16);
      player.y = bytes[2] | ((bytes[3] << 24) >> 16);
      player.z = bytes[4] | ((bytes[5] << 24) >> 16);
      player.yaw = bytes[6];
      player.head = (bytes[7] << 24) >> 24;
    });
    this.handle(Message.stance, ({ player }, bytes) => (player.stance = bytes[0]));
    this.handle(Message.wear, ({ player }, bytes) => (player.hat = bytes[0]));
    this.handle(Message.action, ({ player }, bytes) => {
      player.action = ((player.action + 4) & 0xfc) | (bytes[0] & 3);
    });
  }

  onJoin(client: Client, { name, x, z }: JoinOptions): void {
    const outfit = { hat: 1, shirt: 3, pants: 4, body: 5, legs: 6, feet: 7, hand: 8, pack: 9 };
    const pose = { x, y: 0, z, yaw: 0, head: 0, stance: 0, action: 0 };
    const player = new Player({ name, looks: this.bodies.size, ...pose, ...outfit });
    this.state.players.set(client.sessionId, player);
    this.bodies.set(client, { client, player, x, z, running: false, seen: new Set() });
  }

  onLeave(client: Client): void {
    this.state.players.delete(client.sessionId);
    this.bodies.delete(client);
  }

  protected step(): void {
    for (const body of this.bodies.values()) {
      if (!body.running) continue;
      const { player } = body;
      const stride = player.stance === 0 ? RUN_CM_PER_TICK : CROUCH_CM_PER_TICK;
      body.x += stride * Math.sin(radians(player.yaw));
      body.z += stride * Math.cos(radians(player.yaw));
      player.x = Math.round(body.x);
      player.z = Math.round(body.z);
    }
  }

  private handle(type: number, act: (body: Body, bytes: Uint8Array) => void): void {
    this.onMessageBytes(type, (client: Client, bytes: Uint8Array) => {
      const body = this.bodies.get(client);
      if (body) act(body, bytes);
    });
  }
}

function cellAt(x: number, z: number): number {
  return Math.floor(x / VIEW_CM) * 1024 + Math.floor(z / VIEW_CM);
}

function isWithin(a: Body, b: Body, reach: number): boolean {
  return (a.x - b.x) ** 2 + (a.z - b.z) ** 2 <= reach * reach;
}

// One room for everyone, in which each client has a StateView of those nearby.
class FilteredRoom extends OpenRoom {
  state: State = new FilteredState();
  private tick = 0;
  private grid = new Map<number, Body[]>();

  onJoin(client: Client, options: JoinOptions): void {
    super.onJoin(client, options);
    client.view = new StateView();
  }

  protected step(): void {
    super.step();
    if (this.tick % TICKS_PER_REVIEW === 0) this.buildGrid();
    let turn = this.tick++;
    for (const body of this.bodies.values()) {
      if (turn++ % TICKS_PER_REVIEW === 0) this.review(body);
    }
  }

  private buildGrid(): void {
    this.grid.clear();
    for (const body of this.bodies.values()) {
      const key = cellAt(body.x, body.z);
      const cell = this.grid.get(key);
      if (cell) cell.push(body);
      else this.grid.set(key, [body]);
    }
  }

  private review(body: Body): void {
    for (const other of body.seen) {
      if (isWithin(body, other, LEAVE_CM)) continue;
      body.seen.delete(other);
      body.client.view?.remove(other.player);
    }
    for (let dx = -VIEW_CM; dx <= VIEW_CM; dx += VIEW_CM) {
      for (let dz = -VIEW_CM; dz <= VIEW_CM; dz += VIEW_CM) {
        for (const other of this.grid.get(cellAt(body.x + dx, body.z + dz)) ?? []) {
          if (!isWithin(body, other, VIEW_CM) || body.seen.has(other)) continue;
          body.seen.add(other);
          body.client.view?.add(other.player);
        }
      }
    }
  }
}

const transport = new WebSocketTransport();
const server = new Server({ transport, greet: false, gracefullyShutdown: false });
server.define("world", FilteredRoom, { capacity: Infinity });
server.define("plaza", OpenRoom, { capacity: Infinity });
// Rooms of 50 give the same number in view without the cost of StateView.
server.define("twitch", OpenRoom, { capacity: 50 });
await server.listen(0, "127.0.0.1");
console.log(`listening on 127.0.0.1:${(transport.server?.address() as AddressInfo).port}`);
