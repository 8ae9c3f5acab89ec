import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { useConsole } from "./browser.js";

describe("items, money and properties", () => {
  const { server, ui } = useConsole();

  it("grants with modifiers and a dye, and replaces an item like for like", async () => {
    await server.create("Ann");
    await ui.visit("character/Ann/Backpack");
    await ui.click("Add a modifier");
    await ui.click("Add a modifier");
    await ui.role("checkbox", "Dye").check();
    await ui.enter({ Item: "apron", Red: "120", Blue: "40" });
    await ui.enter({ Attribute: "str", Amount: "5" }, ui.role("group", "Modifier 1"));
    await ui.enter({ Attribute: "dex", Amount: "-10" }, ui.role("group", "Modifier 2"));
    await ui.role("checkbox", "%").last().check();
    await ui.click("Grant");
    await ui.showsRow("Carried items", "Apron", "+5 str", "−10% dex", "Dye 120, 100, 40");
    await ui.screenshot("grant");

    const [original] = await server.items("Ann", "apron");
    await server.transact({ op: "take", id: original.id });
    await ui.visit(`item/${original.id}`);
    await ui.act("Grant a copy", "Grant", { To: "Ann" }, "Granted 1 × Apron to Ann.");
    const copies = await server.items("Ann", "apron");
    assert.deepEqual(
      copies.map(({ modifiers, dye }) => [modifiers, dye]),
      [[original.modifiers, [120, 100, 40]]],
    );
  });

  it("takes an item back, from a character's page and from its own", async () => {
    await server.create("Bob");
    await server.create("Cy");
    const [{ id }] = await server.items("Bob", "hatchet");
    await ui.visit("character/Bob");
    await ui.click(/^Take back Hatchet/);
    await ui.confirm("Give", { "What happens": "transfer", To: "Nobody", Reason: "stolen" });
    await ui.shows("alert", 'There is no character named "Nobody".');
    await ui.screenshot("take-back");
    await ui.confirm("Give", { To: "Cy" });
    await ui.shows("status", "Gave 1 × Hatchet to Cy.");

    await ui.visit(`item/${id}`);
    await ui.showsRow("History", "to Cy", "stolen by api");
    await ui.act("Take back", "Destroy", {}, "Destroyed 1 × Hatchet.");
    await ui.shows("region", "It no longer exists.");
    assert.equal(await ui.role("button", "Take back").count(), 0);
  });

  it("takes nothing from someone who got the item after the question was asked", async () => {
    await server.create("Dee");
    await server.create("Eve");
    const [{ id }] = await server.items("Dee", "longsword");
    await ui.visit(`item/${id}`);
    await ui.click("Take back");
    await server.transact({ op: "transfer", id, to: "Eve" });
    await ui.confirm("Destroy");
    await ui.dialog.locator(".notice.bad").waitFor();
    assert.equal((await server.get(`items/${id}`)).item.place.character, "Eve");
  });

  it("gives and takes money, and sets the properties of characters, items and zones", async () => {
    await server.addKeep();
    const { sheet } = await server.create("Gwen", "gwen", "knight");
    const gold = sheet.currencies.gold;
    await ui.visit("character/Gwen");
    await ui.enter({ Currency: "gold", Sum: "25" });
    await ui.doubleClick(ui.role("button", "Pay"));
    await ui.shows("status", `Gave 25 Gold. Gwen has ${gold + 25}.`);
    await ui.enter({ "Give or take": "from", Sum: "5" });
    await ui.click("Pay");
    await ui.shows("definition", `${gold + 20} Gold`);
    await ui.enter({ Sum: "99999" });
    await ui.click("Pay");
    await ui.shows("status", "not_enough");

    const set = (Property, Value) =>
      ui.act("Set a property", "Set", { Property, Value }, `The ${Property} of`);
    await set("guild", "Owls");
    await set("kills", "12");
    await set("suspect", "true");
    assert.deepEqual((await server.get("characters/Gwen")).sheet.properties, {
      guild: "Owls",
      kills: 12,
      suspect: true,
    });
    await ui.screenshot("money");

    await ui.visit(`item/${sheet.items.find(({ key }) => key === "keep_sword").id}`);
    await ui.role("heading", "Keep sword").waitFor();
    await set("maker", "Wayland");
    await ui.shows("region", "maker “Wayland”");
    await ui.visit("world/keep");
    await ui.role("heading", "World").waitFor();
    await set("weather", "fog");
    await ui.page.getByText("weather “fog”").waitFor();
  });
});
