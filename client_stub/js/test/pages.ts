// Pages in Chromium. It draws in software here, so a test asks for each frame that it needs.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { artDir, packageDir, Program, type Scene } from "./programs.js";

function findChromium(): string {
  const paths = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  return (
    process.env.CHROMIUM ??
    paths.find((path) => existsSync(path)) ??
    assert.fail("chromium is not on PATH, and CHROMIUM is not set.")
  );
}

/** The test fails if the page has an error, or asks for anything but `site`. */
export async function newPage(
  scene: Scene,
  site: string,
  options: BrowserContextOptions = {},
): Promise<Page> {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: [
      ...["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-gpu-compositing"],
      ...["--disable-quic", "--disable-background-networking"],
      ...["--disable-component-update", "--disable-sync"],
    ],
  });
  const faults: string[] = [];
  scene.defer(async () => {
    await browser.close();
    assert.deepEqual(faults, []);
  });
  const page = await browser.newPage({ viewport: { width: 900, height: 600 }, ...options });
  page.setDefaultTimeout(90_000);
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => {
    if (
      !request
        .url()
        .replace(/^blob:/, "")
        .startsWith(site)
    )
      faults.push(request.url());
  });
  // As many pages do, for libraries that read Node's environment.
  await page.addInitScript("window.process = { env: {} }");
  return page;
}

/** The players' page, at its join form. */
export async function openGame(
  scene: Scene,
  query: { server: string } & Record<string, string>,
  options: BrowserContextOptions & { art?: string } = {},
): Promise<Page> {
  const { art = artDir, ...rest } = options;
  const serve = [join(packageDir, "scripts/serve.js"), art, "0"];
  const site = await new Program(scene, process.execPath, serve).match(/(http:\S+)/);
  const page = await newPage(scene, site, rest);
  await page.goto(`${site}?${new URLSearchParams({ fps: "0", ...query }).toString()}`);
  return page;
}

export async function submitName(page: Page, name: string): Promise<void> {
  await page.getByLabel("Name").fill(name);
  await press(page, "Enter the world");
}

export async function enter(page: Page, name: string): Promise<void> {
  await submitName(page, name);
  await page.waitForFunction(() => window.stage?.cast.self !== undefined);
}

export async function press(within: Pick<Page, "getByRole">, name: string): Promise<void> {
  await within.getByRole("button", { name, exact: true }).first().click();
}

export async function type(page: Page, line: string): Promise<void> {
  await page.getByLabel("Chat and commands").fill(line);
  await page.keyboard.press("Enter");
}
