import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { useConsole } from "./browser.js";

/** Runs in the page. Lists what is cut off at the side, and the words that are broken in two. */
function flaws() {
  const found = [];
  const root = document.querySelector("dialog") ?? document.body;
  const width = document.documentElement.clientWidth;
  if (document.documentElement.scrollWidth > width) found.push("The page scrolls sideways.");
  for (const element of root.querySelectorAll("a, button, input, select, textarea, td")) {
    if (!element.checkVisibility() || element.closest(".map, .skip")) continue;
    const box = element.getBoundingClientRect();
    const frame = (
      element.closest(".field, .card, dialog") ?? document.body
    ).getBoundingClientRect();
    const outside = box.left < Math.max(frame.left, 0) || box.right > Math.min(frame.right, width);
    const clipped = element.matches("button") && element.scrollWidth > element.clientWidth;
    if (outside || clipped) found.push(`Cut off: ${element.outerHTML.slice(0, 100)}`);
  }
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let text; (text = texts.nextNode());) {
    if (text.parentElement.closest(".map, .unseen, .skip")) continue;
    // Not ids and hashes, which may be wider than the screen.
    for (const { 0: word, index } of text.data.matchAll(/\b[A-Za-z]{2,20}\b/g)) {
      const range = document.createRange();
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      if (new Set([...range.getClientRects()].map(({ top }) => top)).size > 1)
        found.push(`Broken: ${word}`);
    }
  }
  return found;
}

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
