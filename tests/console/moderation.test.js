import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { markup, useConsole } from "./browser.js";

describe("moderation", () => {
  const { server, ui } = useConsole();

  it("asks before a kick, and shows the player the kick's own text alone", async () => {
    const ann = await server.join("Ann");
    await ui.visit("character/Ann");
    await ui.enter({ Reason: "suspected of botting" });
    await ui.doubleClick(ui.role("button", "Kick"));
    assert.equal(await ui.field("Message").inputValue(), "");
    await ui.click("Cancel");
    assert.deepEqual(ui.changes, []);
    await ui.act("Kick", "Kick", { Message: "Please take a break" }, "Kicked Ann.");
    const told = await ann.lastWords();
    assert.match(told, /Please take a break/);
    assert.doesNotMatch(told, /botting/);
  });

  it("bans for a time or for good, lists the bans, and lifts one", async () => {
    const bob = await server.join("Bob");
    const { account } = await server.get("characters/Bob");
    await ui.visit("character/Bob");
    await ui.click("Ban");
    await ui.enter({ Length: "2", Unit: "Hours", Reason: "Spam in the market" }, ui.dialog);
    await ui.screenshot("ban");
    await ui.confirm("Ban");
    await ui.shows("status", /Banned .* until/);
    assert.match(await bob.lastWords(), /Spam in the market/);
    const [{ at, until }] = (await server.get("bans")).bans;
    assert.equal(Date.parse(until) - Date.parse(at), 7_200_000);

    await ui.role("link", "Moderation").click();
    await ui.act(
      "Ban an account",
      "Ban",
      { Account: "a/b?c", Unit: "For good", Reason: markup },
      "Banned a/b?c for good.",
    );
    await ui.showsRow("Bans", account, "Spam in the market");
    await ui.showsRow("Bans", "a/b?c", markup, "For good");
    await ui.screenshot("moderation");
    await ui.act("Lift the ban of a/b?c", "Lift", {}, "Lifted the ban of a/b?c.");
    assert.deepEqual(
      (await server.get("bans")).bans.map((ban) => ban.account),
      [account],
    );
  });

  it("announces once, after showing the text", async () => {
    await server.join("Cy");
    await ui.visit("moderation");
    await ui.enter({ Text: "é".repeat(513) });
    await ui.click("Announce");
    assert.equal(await ui.dialog.count(), 0);
    await ui.enter({ Text: "Restart at 10/11" });
    await ui.act("Announce", "Announce", {}, "Announced to 1 player.");
    assert.deepEqual(ui.changes[0].postDataJSON(), { text: "Restart at 10/11" });
    assert.equal(await ui.field("Text").inputValue(), "");
  });
});
