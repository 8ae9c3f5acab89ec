import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { useConsole } from "./browser.js";
import { flaws } from "./flaws.js";

describe("on a phone", () => {
  const device = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };
  const { server, ui } = useConsole({ device });

  async function assertFits(name, options) {
    await ui.screenshot(`phone-${name}`, options);
    assert.deepEqual(await ui.page.evaluate(flaws), [], name);
  }

  it("no page cuts anything off or breaks a word", async () => {
    await server.addKeep();
    await server.addScript("a.lua", 'troupe.command("wave", function() end)');
    const ann = await server.join("Ann");
    const { id } = await ann.item("longsword");
    await ann.must("drop longsword");
    const { account } = await server.get("characters/Ann");
    await server.create("Bartholomew");
    await server.post("bans", { character: "Bartholomew", reason: "Advertising", seconds: 3600 });
    await server.makeToken("samantha@example.org", "read", "moderate", "transact");
    const pages = {
      world: ["world", "facing"],
      search: ["search", "Bartholomew"],
      paperdoll: ["character/Ann/Paperdoll", "region body"],
      backpack: ["character/Ann/Backpack", "Root container"],
      status: ["character/Ann/Status", "where str is"],
      gone: ["character/Ann/Items gone", "the ground of"],
      item: [`item/${id}`, "made"],
      account: [`account/${account}`, "It is not banned."],
      moderation: ["moderation", "Advertising"],
      content: ["content", "effects"],
      scripts: ["scripts", "command wave"],
      activity: ["activity", "make token"],
      tokens: ["tokens", "by api"],
    };
    for (const [name, [hash, text]] of Object.entries(pages)) {
      await ui.visit(hash);
      await ui.page.locator("main").getByText(text).filter({ visible: true }).first().waitFor();
      await assertFits(name, { fullPage: true });
    }
  });

  it("every question fits, and a ban can be made by touch", async () => {
    await server.create("Cy", "cy");
    await ui.visit("character/Cy");
    for (const opener of ["Kick", "Rename", "Move", "Roll back", "Delete", /^Take back Hatchet/]) {
      await ui.role("button", opener).tap();
      await assertFits(String(opener).replace(/\W/g, "").toLowerCase());
      await ui.role("button", "Cancel").tap();
    }
    await ui.role("button", "Ban").tap();
    await assertFits("ban");
    await ui.role("button", "Ban", ui.dialog).tap();
    await ui.dialog.waitFor({ state: "detached" });
    await ui.shows("status", "Banned cy until");
    await assertFits("outcome");
  });
});
