import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { NodeIO, type Root } from "@gltf-transform/core";
import { parse } from "smol-toml";
import { required } from "../src/maths.js";
import type { Wardrobe } from "../src/wardrobe.js";

const ART = resolve(import.meta.dirname, "../..");
export const PACKS = ["content", "examples/saltmarsh"].map((pack) => join(ART, "..", pack));

export const SAMPLES = process.env.TROUPE_SAMPLE_MODELS;
export const NEEDS_SAMPLES = { skip: !SAMPLES && "TROUPE_SAMPLE_MODELS is not set" };

const scratch = mkdtempSync(join(tmpdir(), "troupe-art-"));
process.on("exit", () => {
  rmSync(scratch, { recursive: true });
});

export const newFolder = () => mkdtempSync(join(scratch, "folder-"));

export function makeArt(...words: string[]) {
  const main = join(ART, "build/src/main.js");
  return spawnSync(process.execPath, [main, ...words], { encoding: "utf8" });
}

export function troupe(...words: string[]) {
  const build = required(process.env.BUILD_DIR, "BUILD_DIR");
  return spawnSync(join(build, "bin/troupe"), words, { encoding: "utf8" });
}

export function troupeJson(...words: string[]): unknown {
  const { status, stdout, stderr } = troupe(...words, "--json");
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

export interface Made {
  readonly folder: string;
  readonly wardrobe: Wardrobe;
  readonly model: (file: string) => Root;
}

export async function make(...flags: string[]): Promise<Made> {
  const folder = newFolder();
  const { status, stderr } = makeArt(folder, ...flags);
  assert.equal(status, 0, stderr);
  const models = new Map<string, Root>();
  for (const file of readdirSync(folder).filter((name) => name.endsWith(".glb"))) {
    models.set(file, (await new NodeIO().read(join(folder, file))).getRoot());
  }
  const wardrobe = JSON.parse(readFileSync(join(folder, "wardrobe.json"), "utf8")) as Wardrobe;
  return { folder, wardrobe, model: (file) => required(models.get(file), file) };
}

type Table<Value> = Record<string, Value>;

/** What a pack says of a body's art. */
export interface PackBody {
  region?: Table<{ slots?: string[]; bare?: string; beside?: { bare: string } }>;
  choice?: Table<{ options: (string | { key: string; mesh?: string })[] }>;
  state?: Table<{ posture?: string }>;
  part?: Table<unknown>;
}

export interface PackFile {
  body?: Table<PackBody>;
  item?: Table<{ slot?: string | string[]; look?: Table<{ part?: string; piece?: string }> }>;
}

/** A pack's files, by their paths in it. */
export function readPack(pack: string): Map<string, PackFile> {
  const paths = readdirSync(pack, { recursive: true, encoding: "utf8" });
  return new Map(
    paths
      .filter((path) => path.endsWith(".toml"))
      .map((path) => [path, parse(readFileSync(join(pack, path), "utf8"))]),
  );
}

export function bodiesOf(files: Map<string, PackFile>): [string, PackBody][] {
  return [...files.values()].flatMap((file) => Object.entries(file.body ?? {}));
}

export function optionsOf(body: PackBody, choice: string): { key: string; mesh?: string }[] {
  const options = body.choice?.[choice]?.options ?? [];
  return options.map((option) => (typeof option === "string" ? { key: option } : option));
}

/** The files that a puppet picks for a body, over every combination of its choices. */
export function filesFor({ wardrobe }: Made, key: string, body: PackBody): string[] {
  const everyLook = Object.keys(body.choice ?? {}).reduce<Table<string>[]>(
    (looks, choice) =>
      looks.flatMap((look) => optionsOf(body, choice).map((o) => ({ ...look, [choice]: o.key }))),
    [{}],
  );
  const { models } = required(wardrobe.bodies[key], `the body ${key}`);
  const picked = everyLook.map((look) => {
    const model = models.find(({ when = {} }) =>
      Object.entries(when).every(([k, v]) => look[k] === v),
    );
    return required(model, `a model for ${key} ${JSON.stringify(look)}`).file;
  });
  return [...new Set(picked)];
}
