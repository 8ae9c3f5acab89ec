import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { useConsole } from "./browser.js";

describe("the World page", () => {
  const { server, ui } = useConsole();

  it("maps facing, stance, seat and activity as they change, and charts the load", async () => {
    const [ann, bob, cy] = [
      await server.join("Ann"),
      await server.join("Bob"),
      await server.join("Cy"),
    ];
    await ui.shows("listitem", /Ann.*idle.*standing · facing south/);
    for (const line of ["goto bench_1", "sit bench_1"]) await ann.must(line);
    for (const line of ["goto -4 1", "face 90", "stance crouch"]) await bob.must(line);
    for (const line of ["goto 1 6", "emote dance"]) await cy.must(line);
    await ui.shows("listitem", /Ann.*sit.*seated on bench_1 · facing north · 4, 0, 3/);
    await ui.shows("listitem", /Bob.*crouch_idle.*crouching · facing east/);
    await ui.shows("listitem", /Cy.*emote_dance/);
    const mark = (name) => ui.page.locator(".map .player", { hasText: name }).locator("path");
    assert.equal(await mark("Bob").getAttribute("transform"), "rotate(-90)");
    assert.ok((await mark("Bob").boundingBox()).x < (await mark("Ann").boundingBox()).x);

    await ui.click("Fit characters");
    await ui.shows("region", /Tick time.*\d\.\d\d ms/);
    await ui.shows("region", /Players.*3of \d+ in the world/);
    await ui.shows("region", /Bandwidth.*peak [1-9].*B\/s/);
    assert.equal(await ui.page.locator(".chart polyline").count(), 4);
    await ui.screenshot("world");

    await mark("Ann").click();
    await ui.role("heading", "Ann").waitFor();
    await ui.visit("world/arena");
    await ui.page.getByText("Nobody is in this zone.").waitFor();
  });

  it("opens the player whose name is shown, of several on one spot", async () => {
    const names = ["Una", "Vic", "Wyn"];
    for (const name of names) await server.join(name);
    await server.transact(
      ...names.map((character) => ({ op: "teleport", character, zone: "highlands" })),
    );
    await ui.visit("world/highlands");
    await ui.shows("region", "3 characters");
    const named = ui.page.locator(".map .name:not(.covered)");
    assert.equal(await named.count(), 1);
    const name = await named.textContent();
    const { x, y, width, height } = await ui.page
      .locator(".map .player path")
      .first()
      .boundingBox();
    await ui.page.mouse.click(x + width / 2, y + height / 2);
    await ui.role("tab", "Paperdoll").waitFor();
    assert.equal(await ui.page.locator("h1").textContent(), name);
  });

  it("keeps a player's name and marker above a crowd", async () => {
    await server.join("Zed");
    const zone = "plaza";
    const crowd = Array.from({ length: 225 }, (_, n) => {
      const position = [((n % 15) - 7) / 4, 0, (Math.floor(n / 15) - 7) / 4];
      return { op: "spawn", template: "knight", zone, position };
    });
    await server.addKeep();
    await server.transact(
      { op: "teleport", character: "Zed", zone, position: [0, 0, 0] },
      ...crowd,
    );
    await ui.visit(`world/${zone}`);
    await ui.shows("region", "226 characters");
    assert.ok(await ui.page.locator(".map .player .name").isVisible());
    await ui.screenshot("crowd");
    await ui.page.locator(".map .player path").click();
    await ui.role("heading", "Zed").waitFor();
  });

  it("lists the zones behind a search, with the village first", async () => {
    const links = ui.role("navigation", "Zones").getByRole("link");
    assert.equal(await links.count(), 0);
    await ui.page.locator("summary", { hasText: "The village" }).click();
    assert.equal(await links.first().textContent(), "The village village");
    await ui.screenshot("zones");
    await ui.field("Find a zone").fill("ARE");
    assert.deepEqual(await links.allTextContents(), ["The arena arena"]);
    await ui.page.keyboard.press("Enter");
    await ui.page.getByText("Nobody is in this zone.").waitFor();
  });
});

describe("in a crowd larger than the map shows", () => {
  const { server, ui } = useConsole({ flags: ["--crowd", "1100"] });

  it("a player who came last is on the map, with a name", async () => {
    await server.join("Last");
    await ui.shows("region", /1,000 of 1,1\d\d characters/);
    await ui.page.locator(".map .player .name:not(.covered)", { hasText: "Last" }).waitFor();
    assert.equal(await ui.role("list", "Players").getByRole("link").textContent(), "Last");
    await ui.screenshot("large-crowd");
  });
});
