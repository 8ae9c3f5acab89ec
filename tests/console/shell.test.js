import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { markup, useConsole } from "./browser.js";

describe("the console's frame", () => {
  const { server, ui } = useConsole();

  it("asks for the token, refuses a wrong one, and forgets it on signing out", async () => {
    await ui.click("Sign out");
    await ui.page.reload();
    for (const wrong of ["wrong", "пароль"]) {
      await ui.signIn(wrong);
      await ui.shows("alert", "does not know that token");
    }
    await ui.screenshot("sign-in");
    assert.equal(await ui.page.evaluate("sessionStorage.length + localStorage.length"), 0);
    await ui.signIn();
    await ui.role("heading", "World").waitFor();
    await ui.page.reload();
    await ui.role("heading", "World").waitFor();
  });

  it("follows the system's theme until it is told otherwise", async () => {
    const background = () => ui.page.evaluate("getComputedStyle(document.body).backgroundColor");
    const light = await background();
    await ui.click("Dark theme");
    await ui.page.reload();
    await ui.role("button", "Light theme").waitFor();
    assert.notEqual(await background(), light);
    await ui.click("Light theme");
    assert.equal(await background(), light);
    await ui.page.emulateMedia({ colorScheme: "dark" });
    await ui.role("button", "Light theme").waitFor();
    await ui.page.emulateMedia({ colorScheme: "light" });
  });

  it("works by keyboard alone", async () => {
    const hal = await server.join("Hal");
    const { keyboard } = ui.page;
    await ui.tabTo(ui.page.getByRole("application"));
    const view = () => ui.page.locator(".map > svg > g").getAttribute("transform");
    await ui.role("link", "Hal").waitFor();
    for (const key of ["ArrowLeft", "+"]) {
      const before = await view();
      await keyboard.press(key);
      assert.notEqual(await view(), before);
    }
    await ui.tabTo(ui.role("link", "Hal"));
    await keyboard.press("/");
    await keyboard.type("ha\n");
    await ui.showsRow("Characters", "Hal", "Online");
    await ui.tabTo(ui.role("link", "Hal"));
    await keyboard.press("Enter");

    await ui.tabTo(ui.role("tab", "Paperdoll"));
    const moves = {
      End: "Items gone",
      ArrowLeft: "Status",
      Home: "Paperdoll",
      ArrowRight: "Backpack",
    };
    for (const [key, tab] of Object.entries(moves)) {
      await keyboard.press(key);
      await ui.role("tabpanel", tab).waitFor();
    }
    // The focus stays on its button when the table is rebuilt around it.
    await ui.tabTo(ui.role("button", /^Wear Robe/));
    await hal.must("drop log 2");
    await ui.showsRow("Carried items", "Bag", "weight 41.1");
    await ui.aim(ui.role("button", /^Wear Robe/));
    await keyboard.press("Enter");
    await ui.shows("status", "Hal now wears Robe.");
    await ui.tabTo(ui.role("button", "Bless"));
    await ui.aim(ui.role("button", "Bless"));
    await keyboard.press("Space");
    await ui.shows("status", "Bless is on Hal");
  });

  it("shows markup as text", async () => {
    const nothingWasParsed = async () =>
      assert.equal(await ui.page.locator("main :is(img, b)").count(), 0);
    server.editContent("items/held.toml", 'name = "Lantern"', `name = "${markup}"`);
    await server.post("content/reload", {});
    await server.post("characters", { name: "Jo", account: `${markup} account` });

    await ui.visit("search");
    await ui.showsRow("Characters", "Jo", "Offline", `${markup} account`);
    await nothingWasParsed();
    await ui.field("Name starts with").fill(markup);
    await ui.page.getByText(`starts with “${markup}”`).waitFor();
    await nothingWasParsed();

    await ui.visit("character/Jo/Backpack");
    await ui.field("Item").selectOption({ label: markup });
    await ui.field("Reason").fill(`${markup} reason`);
    await ui.click("Grant");
    await ui.shows("status", `Granted 1 × ${markup}`);
    await ui.showsRow("Carried items", markup);
    await nothingWasParsed();
    await ui.page.getByRole("status").getByRole("link").click();
    await ui.role("heading", markup).waitFor();
    await ui.showsRow("History", `${markup} reason by api`);
    await nothingWasParsed();
  });

  it("says when the server is away, recovers, and asks again for a changed token", async () => {
    await server.stop();
    await ui.shows("alert", "The server did not answer.");
    await ui.screenshot("lost");
    await server.start();
    await ui.page.getByText(/^Live · tick/).waitFor();
    await server.join("Kit");
    await ui.shows("listitem", "Kit");

    await server.stop();
    server.token += "-new";
    await server.start();
    await ui.shows("alert", "Your token has been ended or changed.");
  });
});
