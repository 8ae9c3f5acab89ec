import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { useConsole } from "./browser.js";

describe("what is shown is current", () => {
  const { server, ui } = useConsole();

  const live = () => ui.page.getByText(/^Live · tick/).waitFor();

  /** By the page's own clock, so that the test's round trips do not count. */
  async function assertNotLiveWithin3s() {
    const waitedMs = await ui.page.evaluate(`new Promise((resolve) => {
      const start = performance.now();
      const light = document.querySelector(".light");
      const check = () => light.textContent === "Not live" && resolve(performance.now() - start);
      new MutationObserver(check).observe(light, { childList: true });
      setTimeout(resolve, 10000, Infinity);
      check();
    })`);
    assert.ok(waitedMs < 3000, `It took ${waitedMs} ms.`);
  }

  it("on Characters, Items gone and an item's page", async () => {
    await ui.visit("search");
    await ui.page.getByText("Nobody has made a character yet.").waitFor();
    await server.create("Ann");
    await server.create("Bob");
    await ui.showsRow("Characters", "Bob");

    const [{ id }] = await server.items("Ann", "longsword");
    await ui.visit("character/Ann/Items gone");
    await ui.page.getByText("The ledger shows nothing leaving Ann.").waitFor();
    await server.transact({ op: "transfer", id, to: "Bob" });
    await ui.showsRow("Items gone", "Longsword", "to Bob");

    await ui.visit(`item/${id}`);
    await ui.shows("region", "Now with Bob");
    await server.transact({ op: "take", id });
    await ui.shows("region", "It no longer exists.");
    await ui.showsRow("History", "destroyed");
  });

  it("on every page of a long list that has been opened", async () => {
    const letters = [..."abcdefgh"];
    await Promise.all(letters.flatMap((a) => letters.map((b) => server.create(`Page${a}${b}`))));
    await ui.visit("search/Page");
    await ui.click("Show more");
    await ui.showsRow("Characters", "Pagehh");
    await server.create("Pagezz");
    await ui.showsRow("Characters", "Pagezz");
    assert.equal(await ui.role("table", "Characters").getByRole("row").count(), 1 + 65);
  });

  it("after a reload that only the server can see", async () => {
    await server.addKeep();
    await server.create("Dee");
    await ui.visit("character/Dee");
    await ui.shows("definition", "suspect false server");
    const { content } = await server.get("status");
    await server.addContent(
      "more.toml",
      '[property.watched]\non = "character"\ntype = "bool"\naudience = "server"\ndefault = true\n',
    );
    assert.equal((await server.get("status")).content, content);
    await ui.shows("definition", "watched true server");
  });

  it("or says within 3 s that the server hangs, and the charts show the gap", async () => {
    const chart = ui.role("region", "Tick time");
    await ui.shows("region", /Tick time.*in [6-9] s/);
    const runs = await chart.locator("polyline").count();
    await live();
    await server.hungDuring(async () => {
      await assertNotLiveWithin3s();
      await ui.shows("alert", "What you see may be out of date.");
      await chart.getByText("not known").waitFor();
      await ui.screenshot("hung");
    });
    await live();
    const afterGap = chart.locator("polyline").nth(runs);
    const xs = async (line) => (await line.getAttribute("points")).split(" ").map(parseFloat);
    await afterGap.waitFor({ state: "attached" });
    const resumes = (await xs(afterGap))[0];
    const ends = (await xs(chart.locator("polyline").nth(runs - 1))).at(-1);
    assert.ok(resumes - ends > 20, `One line ends at ${ends}, and the next starts at ${resumes}.`);
    await sleep(3000);
    await ui.screenshot("gap");
  });

  it("or says so when only the page's own requests go unanswered", async () => {
    const { sheet } = await server.create("Cy", "cy");
    const pages = {
      "world/village": "zones/village",
      search: "characters",
      "character/Cy": "characters/Cy/details",
      "character/Cy/Items gone": "characters/Cy/losses",
      [`item/${sheet.items[0].id}`]: "items",
      scripts: "scripts",
      moderation: "bans",
      "account/cy": "accounts",
      activity: "actions",
      tokens: "tokens",
    };
    for (const [hash, route] of Object.entries(pages)) {
      const its = (url) => url.pathname.startsWith(`/v1/${route}`);
      const shown = ui.page.waitForResponse((response) => its(new URL(response.url())));
      await ui.visit(hash);
      await shown;
      await live();
      const held = [];
      await ui.page.route(its, (request) => held.push(request));
      await assertNotLiveWithin3s();
      await Promise.all(held.map((request) => request.abort()));
      await ui.page.unroute(its);
    }
  });
});

describe("on a full disk", () => {
  const { server, ui } = useConsole({ flags: ["--max-database-mb", "1"] });

  it("a page says that it is not current, and the map that nothing is saved", async () => {
    await server.create("Ann");
    await ui.visit("character/Ann");
    await ui.showsRow("Worn items", "Hatchet");
    const wheat = { character: "Ann", item: "wheat" };
    const ops = Array(200)
      .fill([
        { op: "grant", ...wheat },
        { op: "take", ...wheat },
      ])
      .flat();
    let status = 200;
    for (let tries = 0; tries < 200 && status === 200; ++tries)
      ({ status } = await server.request("POST", "transactions", { reason: "to fill it", ops }));
    assert.equal(status, 503);
    await ui.page.getByText("Not live").waitFor({ timeout: 3000 });
    await ui.screenshot("full-disk");
    await ui.visit("world");
    await ui.page.getByText("Not saving").waitFor();
    await ui.shows("alert", "The server cannot save just now.");
    await server.kill();
  });
});
