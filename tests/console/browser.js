// Chromium, and the console as an operator sees it.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { env } from "node:process";
import { chromium } from "playwright-core";
import { buildDir } from "./programs.js";

export function launch() {
  const onPath = env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = env.CHROMIUM ?? onPath.find(existsSync);
  assert.ok(executablePath, "Install chromium, or set CHROMIUM to a browser's path.");
  const quiet = ["quic", "background-networking", "component-update", "sync", "gpu"];
  return chromium.launch({ executablePath, args: quiet.map((what) => `--disable-${what}`) });
}

export class Console {
  /** Errors in the page, and requests that it should never make. */
  faults = [];

  static async open(browser, server) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    return new Console(page, server);
  }

  constructor(page, server) {
    this.page = page;
    this.server = server;
    page.setDefaultTimeout(30_000);
    page.on("pageerror", (error) => this.faults.push(String(error)));
    page.on("console", (message) => {
      // The browser logs each refusal and lost request of the API by itself.
      const refusal =
        message.text().startsWith("Failed to load") && message.location().url.includes("/v1/");
      if (message.type() === "error" && !refusal) this.faults.push(message.text());
    });
    page.on("request", (request) => {
      const url = request.url();
      if (new URL(url).origin !== server.origin || url.includes(server.token))
        this.faults.push(url);
    });
  }

  async visit(hash) {
    await this.page.goto(`${this.server.origin}/#/${hash}`);
  }

  async signIn(token = this.server.token) {
    await this.field("Admin token").fill(token);
    await this.click("Sign in");
  }

  role(role, name) {
    return this.page.getByRole(role, { name, exact: true });
  }

  field(label) {
    return this.page.getByLabel(new RegExp(`^${label}`)).and(this.page.locator("input, select"));
  }

  click(name) {
    return this.role("button", name).click();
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
  async screenshot(name) {
    for (const colorScheme of ["dark", "light"]) {
      await this.page.emulateMedia({ colorScheme });
      await this.page.locator(`html[data-theme=${colorScheme}]`).waitFor();
      const path = join(buildDir, "console-screenshots", `${name}-${colorScheme}.png`);
      await this.page.screenshot({ path });
    }
  }
}
