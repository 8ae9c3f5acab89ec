import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { markup, useConsole } from "./browser.js";
import { flaws } from "./flaws.js";
import { Postgres, Server } from "./programs.js";

async function eventually(condition) {
  for (const deadline = Date.now() + 30_000; !(await condition()); await sleep(50))
    assert.ok(Date.now() < deadline, `Never: ${condition}`);
}

/** The console is that of `east`. The village, with any crowd, runs on `west`. */
function useTwoNodes({ flags = [], device } = {}) {
  const postgres = new Postgres();
  const west = new Server(["--node", "west", "--zones", "village", ...flags]);
  const eastFlags = ["--node", "east", "--zones", "arena"];
  const holds = async (name, zone) =>
    (await west.get("nodes")).nodes.some((node) => node.name === name && node.zones.includes(zone));

  before(async () => {
    const database = ["--database", await postgres.start()];
    west.flags.push(...database);
    eastFlags.push(...database);
    await west.start();
  });
  const { server: east, ui } = useConsole({ flags: eastFlags, device });
  before(() => eventually(() => holds("east", "arena")));
  after(async () => {
    try {
      await west.stop();
      west.remove();
    } finally {
      await postgres.stop();
    }
  });
  return { east, west, postgres, ui };
}

describe("with two nodes", () => {
  const { east, west, ui } = useTwoNodes();
  const players = () => ui.role("list", "Players").getByRole("link");
  let ann;

  it("a zone on the other node has a live map and roster", async () => {
    ann = await east.join("Ann");
    const name = ui.page.locator(".map .player .name", { hasText: "Ann" });
    await name.waitFor();
    assert.deepEqual(await players().allTextContents(), ["Ann"]);
    assert.equal((await east.get("status")).players, 0);
    await ui.page.locator("summary", { hasText: "The village on west" }).waitFor();
    await ui.page.getByText("The charts are of the node east alone.").waitFor();
    await west.transact({ op: "teleport", character: "Ann", zone: "arena" });
    await name.waitFor({ state: "detached" });
    await west.transact({ op: "teleport", character: "Ann", zone: "village" });
    await players().click();
    await ui.role("heading", "Ann").waitFor();
  });

  it("the list of zones names their nodes, and finds them by those", async () => {
    await ui.page.locator("summary", { hasText: "on west" }).click();
    const links = ui.role("navigation", "Zones").getByRole("link");
    assert.equal(await links.first().textContent(), "The village village on west");
    await ui.screenshot("nodes-zones");
    await ui.field("Find a zone").fill("on east");
    const found = await links.allTextContents();
    assert.ok(found.includes("The arena arena on east"), found);
    assert.ok(!found.some((text) => text.includes("village")), found);
  });

  it("the charts start again when another node answers", async () => {
    const chart = ui.role("region", "Players");
    await ui.page.route("**/v1/status", async (route) =>
      route.fulfill({ json: await west.get("status") }),
    );
    await chart.getByText(/^peak 1 /).waitFor();
    await ui.page.unrouteAll({ behavior: "wait" });
    await chart.getByText(/^peak 0 /).waitFor();
  });

  it("a token that may only read sees the nodes, and no button", async () => {
    await ui.signInAs(await east.makeToken("reader", "read"));
    await ui.role("link", "Nodes").click();
    await ui.showsRow("Nodes", /^westserving/, `${west.game}1`, "The village");
    await ui.showsRow("Nodes", /^east this console/, `${east.game}0`, "The arena");
    assert.equal(await ui.role("table", "Nodes").getByRole("button").count(), 0);
    await ui.role("link", "The arena").click();
    await ui.page.locator("summary", { hasText: "The arena on east" }).waitFor();
  });

  it("a drain asks first, moves everything, and is refused for the last node", async () => {
    await ui.visit("nodes");
    await ui.showsRow("Nodes", "west", "The village");
    await ui.screenshot("nodes");
    await ui.click("Drain west");
    await ui.shows("dialog", /zones and 1 player move/);
    await ui.screenshot("nodes-drain");
    await ui.click("Cancel");
    assert.equal(ui.changes.length, 0);

    await ui.act("Drain west", "Drain", {}, /The node west (holds nothing|is still handing)/);
    await ui.showsRow("Nodes", /^westdraining/, `${west.game}0`, "No zones");
    await ui.showsRow("Nodes", /^east/, `${east.game}1`, "The village");
    assert.equal(await ui.role("button", "Drain west").count(), 0);
    await ann.must("equip robe");

    await ui.click("Drain east");
    await ui.confirm("Drain");
    await ui.shows("alert", "There is no other node");
  });

  it("the console of a draining node says so, and still shows the world", async () => {
    await west.stop();
    await west.start();
    await eventually(async () => (await east.request("POST", "nodes/east/drain")).status === 200);
    await ui.page.locator(".light", { hasText: /^Draining$/ }).waitFor();
    await ui.page.locator("summary", { hasText: "The village on west" }).waitFor();
    await players().waitFor();
  });
});

describe("with two nodes, on a phone", () => {
  const device = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };
  const { east, ui } = useTwoNodes({ flags: ["--crowd", "1100"], device });

  it("a player who came last to the other node's crowd is listed", async () => {
    await east.join("Last");
    await ui.shows("region", /1,000 of 1,1\d\d characters/);
    await ui.role("link", "Last", ui.role("list", "Players")).waitFor();
  });

  it("nothing is cut off", async () => {
    await ui.page.locator("summary", { hasText: "on west" }).click();
    await ui.screenshot("phone-nodes-zones");
    assert.deepEqual(await ui.page.evaluate(flaws), []);
    await ui.visit("nodes");
    await ui.showsRow("Nodes", "west", "The village");
    await ui.screenshot("phone-nodes", { fullPage: true });
    assert.deepEqual(await ui.page.evaluate(flaws), []);
  });
});

describe("with two nodes and an instance", () => {
  const { east, west, postgres, ui } = useTwoNodes();

  it("each node links to its instances, whose maps work", async () => {
    const bounds = "bounds = { from = [-9, -9], to = [9, 9] }";
    await east.addContent(
      "cave.toml",
      `[zone.cave]\nname = "${markup}"\n${bounds}\ninstanced = true\nexit = "village"\n`,
    );
    // It opens on the node with the fewest players.
    for (const name of ["Ann", "Bob"]) await east.join(name);
    await eventually(async () => (await east.get("nodes")).nodes.some((n) => n.players === 2));
    await west.transact({ op: "teleport", character: "Ann", zone: "cave", instance: "party" });
    const look = async (name) => {
      await ui.visit("nodes");
      await ui.showsRow("Nodes", new RegExp(`^${name}`), ": party");
      await ui.role("link", `${markup}: party`).click();
      await ui.role("link", "Ann", ui.role("list", "Players")).waitFor();
      await ui.page.locator("summary", { hasText: `${markup} on ${name}` }).waitFor();
    };
    await look("east");
    await east.post("nodes/east/drain");
    await look("west");
    // So that it takes zones again.
    await east.stop();
    await east.start();
  });

  it("without the database, only a zone of the console's own node stays live", async () => {
    await ui.visit("world/arena");
    await ui.page.locator("summary", { hasText: "on east" }).waitFor();
    await postgres.stop();
    try {
      await ui.page.locator("summary", { hasText: /^The arena$/ }).waitFor();
      await ui.page.locator(".light", { hasText: "Not saving" }).waitFor();
      // Long enough for anything that waits for the database to be late.
      for (let looks = 0; looks < 20; ++looks, await sleep(200))
        assert.equal(await ui.page.locator(".light").textContent(), "Not saving");
      await ui.visit("world/village");
      await ui.page.locator(".light", { hasText: "Not live" }).waitFor();
    } finally {
      await Promise.all([east.kill(), west.kill()]);
    }
  });
});

describe("a server on SQLite", () => {
  const { ui } = useConsole();

  it("says nothing of nodes", async () => {
    await ui.page.locator("summary", { hasText: /^The village$/ }).click();
    assert.doesNotMatch(await ui.page.locator("body").innerText(), /node|on server/i);
  });
});
