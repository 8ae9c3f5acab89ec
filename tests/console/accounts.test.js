import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { useConsole } from "./browser.js";

describe("characters and accounts", () => {
  const { server, ui } = useConsole({ device: { timezoneId: "Asia/Tokyo" } });

  const statusOf = async (route) => (await server.request("GET", route)).status;

  it("renames a player, who stays connected, after refusing a name in use", async () => {
    const ann = await server.join("Ann");
    await server.create("Bob");
    await ui.visit("character/Ann");
    await ui.click("Rename");
    await ui.confirm("Rename", { "New name": "Bob" });
    await ui.shows("alert", "name_taken");
    await ui.confirm("Rename", { "New name": "Anna" });
    await ui.shows("status", "Ann is now Anna.");
    await ui.role("heading", "Anna").waitFor();
    await ui.shows("region", /^Online/);
    await ann.must("wait 1");
    assert.equal(ui.changes.length, 2);
  });

  it("moves a character to another account", async () => {
    await server.create("Cy");
    await ui.visit("character/Cy");
    await ui.act("Move", "Move", { "New account": "mail:cy" }, "Cy now belongs to mail:cy.");
    await ui.role("link", "mail:cy", ui.role("region", "Overview")).click();
    await ui.role("heading", "Account mail:cy").waitFor();
    await ui.showsRow("Characters", "Cy", "Offline");
  });

  it("deletes a character, and undeletes it from its page or from the list", async () => {
    await server.create("Dee");
    await ui.visit("character/dee");
    await ui.act("Delete", "Delete", {}, "Deleted Dee. It can be undeleted until");
    await ui.shows("region", "Dee was deleted on");
    assert.equal(await statusOf("characters/Dee"), 404);
    await ui.screenshot("deleted");
    await ui.act("Undelete", "Undelete", {}, "Dee is back.");
    await ui.showsRow("Worn items", "Hatchet");

    await server.must("DELETE", "characters/Dee");
    await ui.visit("search");
    await ui.role("checkbox", "Deleted ones").check();
    await ui.showsRow("Characters", "Dee", "Deleted", "kept until");
    await ui.act("Undelete Dee", "Undelete", {}, "Dee is back.");
    await ui.page.getByText("No deleted character is kept.").waitFor();
    assert.equal(await statusOf("characters/Dee"), 200);
  });

  it("rolls back only to a time whose dry run it has shown", async () => {
    await server.create("Eve");
    await server.create("Fay");
    const [[sword], [hatchet]] = [
      await server.items("Eve", "longsword"),
      await server.items("Eve", "hatchet"),
    ];
    // The field counts whole seconds.
    await sleep(1100);
    const then = new Date(Math.floor(Date.now() / 1000) * 1000);
    await server.transact({ op: "take", id: sword.id });
    await server.transact({ op: "transfer", id: hatchet.id, to: "Fay" });
    await server.transact({ op: "set_base", character: "Eve", attribute: "dex", value: 11 });
    // The browser is nine hours ahead of UTC. The field drops a second of 00.
    const local = (date) =>
      new Date(+date + 9 * 3_600_000).toISOString().slice(0, 19).replace(/:00$/, "");

    await ui.visit("character/Eve");
    await ui.click("Roll back");
    const confirm = ui.role("button", "Roll back", ui.dialog);
    await ui.enter({ "Back to": local(then) });
    await ui.click("Dry run");
    await ui.shows("listitem", /dex: 11 → \d+/);
    await ui.role("list", "Items brought back").getByText("1 × Longsword").waitFor();
    await ui.shows("listitem", /Hatchet.*Fay/);
    await ui.aim(confirm);
    await ui.screenshot("rollback");
    assert.equal(await server.units("Eve", "longsword"), 0);

    await ui.enter({ "Back to": local(then - 60_000) });
    assert.ok(await confirm.isDisabled());
    await ui.enter({ "Back to": local(then) });
    await ui.click("Dry run");
    await ui.confirm("Roll back");
    await ui.shows("status", "Rolled back Eve: 1 base and 1 item.");
    assert.equal(await server.units("Eve", "longsword"), 1);
    assert.equal(ui.changes.length, 1);
  });

  it("exports an account, erases it, and lifts the ban that stays", async () => {
    const account = "mail:gus/1@example.org";
    for (const name of ["Gus", "Gustav"]) await server.create(name, account);
    await server.must("DELETE", "characters/Gustav");
    await ui.visit("search");
    await ui.enter({ Account: account });
    await ui.click("Open account");
    await ui.showsRow("Characters", "Gustav", "Deleted");
    await ui.act("Ban", "Ban", { Reason: "Chargeback" }, "Banned");
    await ui.showsRow("Bans", "Chargeback");
    await ui.screenshot("account");

    const downloading = ui.page.waitForEvent("download");
    await ui.click("Export");
    const download = await downloading;
    assert.equal(download.suggestedFilename(), "account-mail_gus_1@example.org.json");
    const exported = JSON.parse(readFileSync(await download.path(), "utf8"));
    assert.equal(exported.account, account);

    await ui.click("Erase");
    await ui.confirm("Erase", { Type: "yes" });
    assert.equal(await statusOf("characters/Gus"), 200);
    await ui.screenshot("erase");
    await ui.confirm("Erase", { Type: "erase" });
    await ui.shows("status", "Erased the account, with 2 characters.");
    assert.equal(await statusOf("characters/Gus"), 404);

    await ui.role("link", "Moderation").click();
    await ui.act(/^Lift the ban of erased:/, "Lift", {}, "Lifted the ban");
    await ui.page.getByText("Nobody is banned.").waitFor();
  });
});
