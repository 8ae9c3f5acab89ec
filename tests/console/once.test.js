import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { useConsole } from "./browser.js";

describe("an action happens once", () => {
  const { server, ui } = useConsole();

  it("grants once when the answer is lost and the operator tries again", async () => {
    const eve = await server.join("Eve");
    await ui.visit("character/Eve");
    const loseAnswer = (route) => route.fetch().then(() => route.abort());
    await ui.page.route("**/v1/transactions", loseAnswer, { times: 1 });
    await ui.field("Item").selectOption("log");
    await ui.click("Grant");
    await ui.click("Try again");
    await ui.shows("status", "Granted 1 × Log");
    await eve.must("wait 2");
    assert.equal((await eve.item("log")).count, 11);
  });

  async function openToGrant(name) {
    await server.create(name);
    await ui.visit(`character/${name}`);
    await ui.enter({ Item: "wheat" });
  }

  /** By when every press so far has either been sent or dropped. */
  const settled = () => ui.aim(ui.role("button", "Grant"));

  it("on a slow double click, on Enter twice, and on Enter held down", async () => {
    await openToGrant("Ada");
    const { keyboard } = ui.page;
    await ui.doubleClick(ui.role("button", "Grant"));
    await settled();
    assert.equal(await server.units("Ada", "wheat"), 1);

    await ui.field("Count").focus();
    await Promise.all([0, 300].map((ms) => sleep(ms).then(() => keyboard.press("Enter"))));
    await settled();
    assert.equal(await server.units("Ada", "wheat"), 2);

    await keyboard.down("Enter");
    await ui.page.locator("[aria-disabled]").first().waitFor();
    await settled();
    await keyboard.down("Enter");
    await keyboard.up("Enter");
    await settled();
    assert.equal(await server.units("Ada", "wheat"), 3);
  });

  it("and not to the row that a double click's first half slid under the pointer", async () => {
    await openToGrant("Bea");
    const buttons = ui.role("button", /^Take off/);
    const worn = await buttons.count();
    await ui.doubleClick(buttons.nth(1));
    await ui.shows("status", "Bea took off");
    await settled();
    assert.equal(await buttons.count(), worn - 1);
    assert.equal(ui.changes.length, 1);
  });

  it("and not to the row that someone else's change slid under the pointer", async () => {
    await openToGrant("Cal");
    const [first, second] = (await server.get("characters/Cal/details")).paperdoll;
    const spot = await ui.aim(ui.role("button", `Take off ${first.name} #${first.id}`));
    await ui.page.mouse.move(...spot);
    const slid = ui.page.waitForFunction(
      ([[x, y], id]) => document.elementFromPoint(x, y).ariaLabel?.endsWith(`#${id}`),
      [spot, second.id],
    );
    await server.transact({ op: "unequip", character: "Cal", id: first.id });
    await slid;
    // Less time than a person needs to see it and hold back.
    await sleep(150);
    await ui.page.mouse.click(...spot);
    await ui.aim(ui.role("button", `Take off ${second.name} #${second.id}`));
    assert.deepEqual(ui.changes, []);
  });

  it("when Grant is pressed again after a lost answer, a new reason and a reload", async () => {
    await openToGrant("Dot");
    await ui.loseNextAnswer();
    await ui.click("Grant");
    await ui.shows("status", "It may have taken effect.");
    await ui.screenshot("lost-answer");
    await ui.page.reload();
    await ui.enter({ Reason: "second try" });
    await ui.click("Grant");
    await ui.shows("status", /Granted 1 × Wheat.*nothing was repeated/);
    assert.equal(await server.units("Dot", "wheat"), 1);

    await ui.click("Grant");
    await settled();
    assert.equal(await server.units("Dot", "wheat"), 2);
  });

  it("when the server hangs until the console gives up, and then does it", async () => {
    await openToGrant("Eli");
    await server.hungDuring(async () => {
      await ui.click("Grant");
      await ui.shows("status", "It may have taken effect.");
    });
    await ui.click("Grant");
    await ui.shows("status", "Granted 1 × Wheat");
    assert.equal(await server.units("Eli", "wheat"), 1);
  });

  it("when a question is confirmed again after a lost answer", async () => {
    await server.create("Fin");
    const logs = await server.units("Fin", "log");
    await ui.visit("character/Fin/Backpack");
    await ui.loseNextAnswer();
    await ui.click(/^Take back Log/);
    await ui.confirm("Destroy", { Count: "3" });
    await ui.shows("alert", "It may have taken effect.");
    await ui.confirm("Destroy");
    await ui.shows("status", /Destroyed 3 × Log.*nothing was repeated/);
    assert.equal(await server.units("Fin", "log"), logs - 3);
  });

  it("when a rename's answer is lost, and the old name is gone", async () => {
    await server.create("Gia");
    await ui.visit("character/Gia");
    await ui.loseNextAnswer();
    await ui.click("Rename");
    await ui.confirm("Rename", { "New name": "Gianna" });
    await ui.page.getByText('There is no character named "Gia".').waitFor();
    await ui.confirm("Rename");
    await ui.shows("status", /Gia is now Gianna.*nothing was repeated/);
    await ui.role("heading", "Gianna").waitFor();
  });
});
