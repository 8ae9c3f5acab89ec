// Chromium, and the console as an operator sees it.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { env } from "node:process";
import { after, afterEach, before, beforeEach } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { buildDir, Server } from "./programs.js";

export const markup = "<img src=x onerror=alert(1)><b>bold</b>";

function launch() {
  const onPath = env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = env.CHROMIUM ?? onPath.find(existsSync);
  assert.ok(executablePath, "Install chromium, or set CHROMIUM to a browser's path.");
  const quiet = ["quic", "background-networking", "component-update", "sync", "gpu"];
  return chromium.launch({ executablePath, args: quiet.map((what) => `--disable-${what}`) });
}

export class Console {
  /** Errors in the page, and requests that it should never make. */
  faults = [];
  /** The requests of this test that could change something. */
  changes = [];

  constructor(server) {
    this.server = server;
  }

  async open(browser, device) {
    const { server } = this;
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...device });
    this.page = page;
    page.setDefaultTimeout(30_000);
    page.on("pageerror", (error) => this.faults.push(String(error)));
    page.on("console", (message) => {
      // The browser logs each refusal and lost request of the API by itself.
      const refusal =
        message.text().startsWith("Failed to load") &&
        /\/v1\/|\/readyz$/.test(message.location().url);
      if (message.type() === "error" && !refusal) this.faults.push(message.text());
    });
    page.on("request", (request) => {
      if (request.headers()["idempotency-key"]) this.changes.push(request);
      const url = request.url();
      if (new URL(url).origin !== server.origin || url.includes(server.token))
        this.faults.push(url);
    });
  }

  async visit(hash) {
    await this.page.goto(`${this.server.origin}/#/${hash}`);
  }

  async signIn(token = this.server.token) {
    await this.field("Token").fill(token);
    await this.click("Sign in");
  }

  async signInAs(token) {
    await this.click("Sign out");
    await this.signIn(token);
    await this.role("button", "Sign out").waitFor();
  }

  role(role, name, within = this.page) {
    return within.getByRole(role, { name, exact: true });
  }

  field(label, within = this.page) {
    return within
      .getByLabel(new RegExp(`^${label}`))
      .and(this.page.locator("input, select, textarea"));
  }

  click(name) {
    return this.role("button", name).click();
  }

  get dialog() {
    return this.page.getByRole("dialog");
  }

  /** Types or chooses each value, by its field's label. */
  async enter(values, within = this.page) {
    for (const [label, value] of Object.entries(values)) {
      const field = this.field(label, within);
      if (await field.evaluate((element) => element.matches("select")))
        await field.selectOption(value);
      else await field.fill(value);
    }
  }

  /** Fills in the open dialog and confirms it, always with a slow double click. */
  async confirm(verb, values = {}) {
    await this.enter(values, this.dialog);
    await this.doubleClick(this.role("button", verb, this.dialog));
  }

  /** Opens a dialog, confirms it, and waits for the outcome of its one request. */
  async act(opener, verb, values, outcome) {
    const before = this.changes.length;
    await this.click(opener);
    await this.confirm(verb, values);
    await this.dialog.waitFor({ state: "detached" });
    await this.shows("status", outcome);
    assert.equal(this.changes.length, before + 1);
  }

  /** Where to point for a button, once it takes a press. */
  async aim(button) {
    // Each retry of a click scrolls the page, so the waiting comes first.
    await button.and(this.page.locator(":enabled:not([aria-disabled])")).waitFor();
    await button.click({ trial: true });
    const { x, y, width, height } = await button.boundingBox();
    return [x + width / 2, y + height / 2];
  }

  /** Two clicks on one spot, 300 ms apart, whatever is there by the second. */
  async doubleClick(button) {
    const spot = await this.aim(button);
    await Promise.all([0, 300].map((ms) => sleep(ms).then(() => this.page.mouse.click(...spot))));
  }

  /** The next change reaches the server, and its answer never comes back. */
  async loseNextAnswer() {
    let lost = false;
    await this.page.route("**/v1/**", async (route) => {
      if (lost || !route.request().headers()["idempotency-key"]) return route.fallback();
      lost = true;
      await route.fetch();
      await route.abort();
    });
  }

  /** Waits until something with the role shows the text. */
  shows(role, text) {
    return this.page.getByRole(role).filter({ hasText: text }).first().waitFor();
  }

  /** Waits for a row of the table that matches all the texts. */
  showsRow(table, ...texts) {
    const rows = this.role("table", table).getByRole("row");
    return texts
      .reduce((left, hasText) => left.filter({ hasText }), rows)
      .first()
      .waitFor();
  }

  /** Presses Tab until the element has the focus, which must then be visible. */
  async tabTo(target, key = "Tab") {
    await target.waitFor();
    for (let presses = 0; presses < 80; ++presses) {
      await this.page.keyboard.press(key);
      if (!(await target.evaluate((element) => element === document.activeElement))) continue;
      const outline = await target.evaluate((element) => getComputedStyle(element).outlineStyle);
      return assert.notEqual(outline, "none");
    }
    assert.fail(`${key} never reaches ${target}`);
  }

  /** Into BUILD_DIR/console-screenshots, for a person to look at. */
  async screenshot(name, options = {}) {
    for (const colorScheme of ["dark", "light"]) {
      await this.page.emulateMedia({ colorScheme });
      await this.page.locator(`html[data-theme=${colorScheme}]`).waitFor();
      const path = join(buildDir, "console-screenshots", `${name}-${colorScheme}.png`);
      await this.page.screenshot({ path, animations: "disabled", ...options });
    }
  }
}

/** Gives a suite its own server and browser. Each test starts on the World page, as `api`. */
export function useConsole({ flags, device } = {}) {
  const server = new Server(flags);
  const ui = new Console(server);
  let browser;

  before(async () => {
    await server.start();
    browser = await launch();
  });
  after(async () => {
    await browser?.close();
    await server.stop();
    server.remove();
  });
  beforeEach(async () => {
    ui.changes = [];
    await ui.open(browser, device);
    await ui.page.goto(server.origin);
    await ui.signIn();
    await ui.role("heading", "World").waitFor();
  });
  afterEach(async () => {
    await ui.page.close();
    assert.deepEqual(ui.faults.splice(0), []);
  });
  return { server, ui };
}
