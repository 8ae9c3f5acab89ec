import assert from "node:assert/strict";
import http from "node:http";
import { networkInterfaces } from "node:os";
import { mock } from "node:test";
import { connect, type Reply } from "troupe-client";
import { Server, startPostgres, test, until } from "./programs.js";

const hasIpv6 = networkInterfaces().lo?.some(({ address }) => address === "::1");

test(
  "a player dials the wrong node, changes node, and outlives it",
  async (scene) => {
    const database = await startPostgres(scene);
    const village = await Server.startNode(scene, database, "village", "[::1]");
    const arena = await Server.startNode(scene, database, "arena", "127.0.0.1");
    // The server takes any path, so only the requests can show that it is kept.
    const request = mock.method(http, "request");
    scene.defer(() => request.mock.restore());

    const ann = await arena.player("Ann", {}, `${arena.url}/play?realm=1`);
    const place = () => [ann.status().zone, ann.status().node];
    const logs = () => ann.sheet().items.find(({ key }) => key === "log")?.count;
    assert.deepEqual(place(), ["village", village.address]);
    assert(ann.status().created);
    const paths = request.mock.calls.map((call) => (call.arguments[0] as http.RequestOptions).path);
    assert.deepEqual(paths, ["/play?realm=1", "/play?realm=1"]);
    const stranger = { url: arena.url, guestSecret: "the secret of a stranger", name: "Ann" };
    await assert.rejects(connect({ ...stranger, create: {} }), { code: "name_taken" });

    // One command races the handover, and one is given between the two nodes.
    const between = new Promise<Reply>((resolve) => {
      const stop = ann.on("status", () => {
        stop();
        resolve(ann.command("drop log 2"));
      });
    });
    await Promise.all([
      village.transact({ op: "teleport", character: "Ann", zone: "arena" }),
      ann.command("drop log 1"),
      between,
    ]);
    assert.deepEqual([...place(), logs()], ["arena", arena.address, 7]);

    // The address that the game gave dies too.
    await arena.program.kill();
    await until(() => ann.status().status !== "playing");
    await ann.command("drop log 4");
    assert.deepEqual([...place(), logs()], ["arena", village.address, 3]);
    assert.equal(ann.status().counters.mismatches, 0);
  },
  !hasIpv6 && "This host has no IPv6.",
);
