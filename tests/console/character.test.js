import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { useConsole } from "./browser.js";

describe("a character's page", () => {
  const { server, ui } = useConsole();

  it("shows the paperdoll, backpack and status, with what is dormant and magic", async () => {
    const dee = await server.join("Dee");
    await ui.visit("character/dee");
    await ui.showsRow("Worn items", "Leather tunic", "region body");
    await ui.showsRow("Worn items", "Shirt", "covered");
    await ui.showsRow("Worn items", "Gold ring", "Magic: ", "+5 str", "not drawn");
    await ui.showsRow("Worn items", "Hatchet", "socket main_hand");
    await ui.showsRow("What is drawn", "region body", "Leather tunic", "part ranger");

    await ui.click("Bless");
    await ui.shows("status", "Bless is on Dee for 60 s.");
    await dee.must("equip chainmail_tunic");
    await ui.click("Curse");
    await ui.shows("status", "Curse is on Dee for 60 s.");
    await ui.showsRow("Worn items", "Chainmail tunic", "Dormant", "needs Str 60");
    await ui.screenshot("paperdoll");

    await ui.role("tab", "Backpack").click();
    await ui.showsRow("Carried items", "Level 1: Bag", "3 of 125 items · weight 45.1 of 400");
    await ui.showsRow("Carried items", "Level 2: Bracelet", "Magic: +3 int");
    await ui.screenshot("backpack");

    await ui.role("tab", "Status").click();
    await ui.showsRow("Stats", "45 → 54", "Magic Gold ring +5", "Bless +10", "Curse −10%");
    await ui.showsRow("Derived", "Armor", /Item.*Leather leggings \+2\.86/);
    await ui.screenshot("status");
  });

  it("shows every other body, and offers no action on a resident", async () => {
    await ui.visit("character/Orc Champion");
    await ui.showsRow("What is drawn", "socket skull", "fit 0.548");
    assert.equal(await ui.role("button", "Kick").count(), 0);
    await ui.visit("character/Blockhead");
    await ui.showsRow("What is drawn", "part Torso");
    await ui.visit("character/Nobody");
    await ui.page.getByText('There is no character named "Nobody".').waitFor();
  });

  it("grants, wears, takes off, teleports and kicks, and shows refusals", async () => {
    const player = await server.join("O'Neil");
    await ui.visit("character/O'Neil/Backpack");
    await ui.field("Item").selectOption("apron");
    await ui.click("Grant");
    await ui.shows("status", "Granted 1 × Apron to O'Neil.");
    await ui.click(/^Wear Apron/);
    await ui.shows("status", "O'Neil now wears Apron.");
    await player.must("wait 2");
    assert.equal((await player.item("apron")).slot, "waist");

    await ui.click(/^Wear Plate helm/);
    await ui.shows("status", "requirement_unmet Plate helm needs Str 80; you have 50.");
    await ui.click(/^Wear Buckler/);
    await ui.shows("status", /slot_blocked.*Hatchet/);
    await ui.field("Item").selectOption("iron_ore");
    await ui.field("Count").fill("40");
    await ui.click("Grant");
    await ui.shows("status", "too_heavy");

    await ui.role("tab", "Paperdoll").click();
    await ui.click(/^Take off Boots/);
    await ui.shows("status", "O'Neil took off Boots.");
    await ui.showsRow("What is drawn", "region feet", "bare Feet_Calves");

    await ui.role("spinbutton", "X").fill("-25");
    await ui.role("spinbutton", "Z").fill("-25");
    await ui.click("Teleport");
    await ui.shows("status", "in a wall of village");
    await ui.role("spinbutton", "Z").fill("2.5");
    await ui.click("Teleport");
    await ui.shows("status", "Teleported O'Neil to The village at -25, 0, 2.5.");
    await player.must("wait 2");
    assert.deepEqual((await player.must("look")).look.state.position, [-25, 0, 2.5]);

    await ui.act("Kick", "Kick", {}, "Kicked O'Neil.");
    await ui.shows("region", /^Offline/);
    await ui.act("Kick", "Kick", {}, "O'Neil was not online.");
    await ui.click(/^Take off Cloak/);
    await ui.shows("status", "O'Neil took off Cloak.");
  });

  it("finds where a sword went", async () => {
    const [fay, gus] = [await server.join("Fay"), await server.join("Gus")];
    const { id } = await fay.item("longsword");
    await fay.must("drop longsword");
    await gus.must("wait 2");
    await gus.must(`take ${id}`);
    await ui.visit("character/Fay");
    await ui.role("tab", "Items gone").click();
    await ui.showsRow("Items gone", "Longsword", "to the ground of The village", "drop by Fay");
    await ui.role("link", "Longsword").click();
    await ui.shows("region", "Now with Gus");
    await ui.showsRow("History", "to Gus", "take by Gus");
    await ui.screenshot("item");

    await ui.role("searchbox", "Character name or item id").fill("999999999");
    await ui.page.keyboard.press("Enter");
    await ui.page.getByText("There is no record of an item 999999999.").waitFor();
  });

  it("explains derived values and caps", async () => {
    await server.create("Cap");
    const character = "Cap";
    await server.transact(
      { op: "set_base", character, attribute: "str", value: 125 },
      {
        op: "grant",
        character,
        item: "bracelet",
        modifiers: [{ attribute: "str", flat: 90 }],
        as: "it",
      },
      { op: "equip", character, id: "$it" },
    );
    await ui.visit("character/Cap/Status");
    await ui.showsRow("Stats", "125 → 150", "The base cannot pass 125.", "is cut to 150");
    await ui.showsRow("Derived", "50 + 0.5 * str, where str is 150");
    assert.equal(await ui.role("table", "Stats").getByText("is cut to").count(), 1);
    await ui.screenshot("caps", { fullPage: true });
  });

  it("keeps a form's values through another operator's reload, and the page's own", async () => {
    await server.create("Flo");
    await ui.visit("character/Flo");
    await ui.click("Add a modifier");
    const values = {
      Reason: "ticket 7",
      Item: "longsword",
      Count: "2",
      Attribute: "dex",
      Amount: "3",
      Zone: "arena",
      X: "4",
    };
    await ui.enter(values);
    const assertKept = async () => {
      for (const [label, value] of Object.entries(values))
        assert.equal(await ui.field(label).inputValue(), value, label);
    };
    server.editContent("items/held.toml", 'name = "Longsword"', 'name = "Zweihander"');
    await server.post("content/reload", {});
    await ui.field("Item").getByText("Zweihander").waitFor({ state: "attached" });
    await assertKept();
    await ui.page.reload();
    await assertKept();
    await ui.click("Grant");
    await ui.shows("status", "Granted 2 × Zweihander to Flo.");

    await server.create("Fox");
    await ui.visit("character/Fox");
    await ui.role("heading", "Fox").waitFor();
    assert.equal(await ui.field("Reason").inputValue(), "");
  });

  it("grants nothing else when the chosen item leaves the content", async () => {
    await server.addContent("extra.toml", '[item.conch]\nname = "Conch"\n');
    await server.create("Gil");
    await ui.visit("character/Gil");
    await ui.enter({ Item: "conch" });
    await server.addContent("extra.toml", "");
    await ui.field("Item").getByText("conch has left the content").waitFor({ state: "attached" });
    await ui.click("Grant");
    assert.equal(await ui.field("Item").inputValue(), "");
    assert.deepEqual(ui.changes, []);
  });
});
