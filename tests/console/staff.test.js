import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { markup, useConsole } from "./browser.js";

describe("staff", () => {
  const { server, ui } = useConsole();

  it("makes a token, shows it once, and ends it", async () => {
    await ui.role("link", "Staff tokens").click();
    await ui.enter({ Name: "sam@example.org" });
    await ui.role("checkbox", /^moderate/).check();
    await ui.doubleClick(ui.role("button", "Make the token"));
    const secret = await ui.field("Secret").inputValue();
    assert.deepEqual(await server.must("GET", "me", undefined, secret), {
      name: "sam@example.org",
      scopes: ["read", "moderate"],
    });
    await ui.screenshot("secret");
    await ui.click("Done");
    await ui.showsRow("Tokens", "sam@example.org", "moderate", "by api");
    assert.equal(await ui.field("Secret").count(), 0);
    assert.ok(!(await ui.page.evaluate("JSON.stringify(sessionStorage)")).includes(secret));
    assert.equal(ui.changes.length, 1);
    await ui.screenshot("tokens");

    await ui.act("End sam@example.org", "End", {}, "Ended the token sam@example.org.");
    assert.equal((await server.request("GET", "me", undefined, secret)).status, 401);
  });

  it("says what to do when a new token's secret is lost with its answer", async () => {
    await ui.visit("tokens");
    await ui.enter({ Name: "unlucky" });
    await ui.loseNextAnswer();
    await ui.click("Make the token");
    await ui.click("Try again");
    await ui.shows("status", "its secret was in the lost answer. End it, and make another.");
    await ui.showsRow("Tokens", "unlucky");
  });

  it("offers only what the token may do", async () => {
    await server.create("Ann", "ann");
    await server.post("bans", { account: "ann" });
    const pages = {
      "character/Ann": "Hatchet",
      "account/ann": "For good",
      moderation: "For good",
      content: " items, ",
    };
    const offers = {
      read: [],
      moderate: ["Kick…", "Ban…", "Rename…", "Delete…", "Lift…", "Ban an account…", "Announce…"],
      transact: [
        "Roll back…",
        "Take off",
        "Take back…",
        "Grant",
        "Add a modifier",
        "Bless",
        "Curse",
        "Might",
        "Regrowth",
        "Teleport",
      ],
      content: ["Dry run", "Reload"],
      admin: ["Export", "Erase…"],
    };
    for (const [scope, expected] of Object.entries(offers)) {
      await ui.signInAs(await server.makeToken(`only-${scope}`, ...new Set(["read", scope])));
      await ui.shows("group", `Signed in as only-${scope}`);
      const offered = new Set();
      for (const [hash, text] of Object.entries(pages)) {
        await ui.visit(hash);
        await ui.page
          .getByRole("heading", {
            level: 1,
            name: new RegExp(`^${hash.replace("character/", "").replace("/", " ")}$`, "i"),
          })
          .waitFor();
        await ui.page.getByText(text).first().waitFor();
        for (const each of await ui.page.locator("main").getByRole("button").allTextContents())
          offered.add(each);
      }
      assert.deepEqual(offered, new Set(expected), scope);
      assert.equal(await ui.role("link", "Staff tokens").count(), scope === "admin" ? 1 : 0);
    }
  });

  it("serves a token that may not read, and signs it out when it is ended", async () => {
    await ui.signInAs(await server.makeToken("deploy", "content"));
    await ui.role("heading", "Content").waitFor();
    assert.deepEqual(await ui.page.getByRole("link").allTextContents(), ["Content"]);
    await ui.click("Dry run");
    await ui.shows("status", "The content is valid");
    await ui.visit("tokens");
    await ui.page.getByText("This page needs the scope admin.").waitFor();
    await ui.page.getByText("Live", { exact: true }).waitFor();

    await server.must("DELETE", "tokens/deploy");
    await ui.shows("alert", "Your token has been ended or changed.");
    assert.equal(await ui.page.evaluate("sessionStorage.length"), 0);
  });

  it("shows who did what, as it happens", async () => {
    await server.addKeep();
    await server.create("Bob");
    const token = await server.makeToken("kim", "moderate", "transact");
    await ui.role("link", "Who did what").click();
    const ops = [
      { op: "grant", character: "Bob", item: "apron" },
      { op: "pay", to: "Bob", currency: "gold", amount: 30 },
      { op: "set_base", character: "Bob", attribute: "dex", value: 11 },
    ];
    await server.must("POST", "transactions", { reason: markup, ops }, token);
    await server.must("POST", "bans", { character: "Bob", reason: "Spam" }, token);
    await ui.showsRow(
      "Actions",
      "kim",
      "Apron made for Bob",
      "Bob, gold: 0 → 30",
      /dex: \d+ → 11/,
      markup,
    );
    await ui.showsRow("Actions", "kim", "ban");
    await ui.showsRow("Actions", "api", "make token");
    await ui.screenshot("activity");
    const creation = ui.role("cell", /^created Bob/);
    await creation.getByText("Over 17 more").click();
    await server.post("announcements", { text: "Hello" });
    await ui.showsRow("Actions", "announce");
    assert.ok(await creation.getByText("The rest is in the ledger.").isVisible());

    await ui.enter({ "Token's name": "kim" });
    await ui.role("link", "api").first().waitFor({ state: "detached" });
    await ui.showsRow("Actions", "kim");
    assert.equal(await ui.role("table", "Actions").getByRole("row").count(), 1 + 2);
  });
});
