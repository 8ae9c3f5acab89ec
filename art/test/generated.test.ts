import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { required } from "../src/maths.js";
import * as checks from "./checks.js";
import { make, makeArt, newFolder, PACKS, troupeJson } from "./support.js";

const made = await make();
const builtIn = required(PACKS[0], "the built-in pack");

test("every mesh that the packs name is there", () => {
  checks.hasEveryMesh(made);
});

test("every colour, tint and posture of the packs has something to act on", () => {
  checks.hasEveryColourAndPosture(made);
});

test("troupe check finds every bone and clip of the packs in the models", () => {
  checks.satisfiesTroupeCheck(made);
});

test("troupe check would notice a missing bone or clip", () => {
  for (const omitted of ["Forearm.L", "Dance_Loop"]) {
    const { status, stderr } = checks.checkAgainstModels(made, builtIn, 0, omitted);
    assert.equal(status, 1);
    assert.ok(stderr.includes(omitted), stderr);
  }
});

test("Khronos's validator has no error or warning", () => checks.isValidGltf(made));

test("a second run writes the same bytes", async () => {
  checks.assertSameFiles(made, await make());
});

test("sitters are on their seats, and swimmers at the surface", () => {
  checks.sitsAndSwimsInPlace(made);
});

test("a planted foot keeps pace with the ground, at the rate that troupe derives", () => {
  const walkers = [
    ["human", "human_male.glb", "foot_l"],
    ["human", "human_female.glb", "foot_l"],
    ["orc", "orc.glb", "Foot.L"],
    ["orc_runt", "orc_runt.glb", "Foot.L"],
  ] as const;
  for (const [body, file, foot] of walkers) {
    for (const speed of [1.2, 3.5, 8]) {
      const { activity } = troupeJson("look", "--body", body, "--speed", String(speed)) as {
        activity: { clip: string; rate: number };
      };
      const { places, interval } = checks.trace(made.model(file), activity.clip, foot);
      const lowest = places.reduce((best, place) => (place.y < best.y ? place : best));
      const next = required(places[places.indexOf(lowest) + 1], "the next frame");
      const pace = ((lowest.z - next.z) / interval) * activity.rate;
      assert.ok(Math.abs(pace / speed - 1) < 0.05, `${file} at ${speed} m/s steps at ${pace}`);
    }
  }
});

test("bad arguments are named", () => {
  const file = join(newFolder(), "file");
  writeFileSync(file, "");
  const cases: [string[], RegExp][] = [
    [[], /give one folder to write to\nusage:/],
    [[newFolder(), newFolder()], /give one folder/],
    [[newFolder(), "--fast"], /Unknown option '--fast'/],
    [[newFolder(), "--quaternius"], /--quaternius <value>' argument missing/],
    [[file], /already exists.*file/],
  ];
  for (const [words, message] of cases) {
    const { status, stderr } = makeArt(...words);
    assert.equal(status, 1);
    assert.match(stderr, message);
  }
});
