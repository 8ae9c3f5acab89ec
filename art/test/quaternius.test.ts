import assert from "node:assert/strict";
import { cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { humanFigure } from "../src/bodies/human_figure.js";
import { radians, required } from "../src/maths.js";
import { importRig } from "../src/quaternius/import.js";
import * as checks from "./checks.js";
import { make, makeArt, NEEDS_SAMPLES, newFolder, SAMPLES } from "./support.js";

function assertRefused(folder: string, message: RegExp): void {
  const out = newFolder();
  const { status, stderr } = makeArt(out, "--quaternius", folder);
  assert.equal(status, 1);
  assert.match(stderr, message);
  assert.deepEqual(readdirSync(out), []);
}

test("a missing or wrong folder is refused, and nothing is written", () => {
  assertRefused(join(newFolder(), "absent"), /cannot read the folder .*absent/);
  const folder = newFolder();
  assertRefused(folder, /holds none of Quaternius's models/);
  writeFileSync(join(folder, "Hair_Long.gltf"), "");
  assertRefused(folder, /has no \.gltf or \.glb of these names: AnimationLibrary.*Hair_Buns/);
});

test("a damaged pack is refused, with the file's name", NEEDS_SAMPLES, () => {
  const folder = newFolder();
  cpSync(required(SAMPLES, "the samples"), folder, { recursive: true });
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" });
  for (const path of paths.filter((each) => each.endsWith("Hair_Long.bin"))) {
    rmSync(join(folder, path));
  }
  assertRefused(folder, /cannot read .*Hair_Long\.gltf: .*Hair_Long\.bin/);
});

test("a wardrobe from Quaternius's packs", NEEDS_SAMPLES, async (context) => {
  const flags = ["--quaternius", required(SAMPLES, "the samples")];
  const made = await make(...flags);

  await context.test("has the bones and frames of the generated human", () => {
    for (const gender of ["male", "female"] as const) {
      const theirs = importRig(made.model(`human_${gender}.glb`));
      for (const { name, parent, frame } of humanFigure(gender).biped.rig.bones) {
        assert.equal(theirs.bone(name).parent, parent);
        const apart = theirs.bone(name).frame.angleTo(frame);
        assert.ok(apart < radians(10), `the ${gender}'s ${name} is ${apart} radians out`);
      }
    }
  });
  await context.test("has their textures, and their motion", () => {
    const root = made.model("human_male.glb");
    const skins = root.listMaterials().filter((each) => each.getName().startsWith("skin"));
    assert.ok(skins.length > 0 && skins.every((each) => each.getBaseColorTexture()));
    const { places, interval } = checks.trace(root, "Death01", "Head");
    assert.equal(((places.length - 1) * interval).toFixed(1), "2.4");
    assert.ok(required(places[0], "a frame").y > 1.4 && required(places.at(-1), "a frame").y < 0.3);
  });
  for (const check of [
    checks.hasEveryMesh,
    checks.hasEveryColourAndPosture,
    checks.satisfiesTroupeCheck,
    checks.sitsAndSwimsInPlace,
  ]) {
    await context.test(check.name, () => {
      check(made);
    });
  }
  await context.test("isValidGltf", () => checks.isValidGltf(made));
  await context.test("is the same twice", async () => {
    checks.assertSameFiles(made, await make(...flags));
  });
});
