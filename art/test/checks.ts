// What must hold of a wardrobe, whichever art it was made from.

import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Root } from "@gltf-transform/core";
import { validateBytes } from "gltf-validator";
import { stringify } from "smol-toml";
import { Vector3 } from "three";
import { required } from "../src/maths.js";
import { bodiesOf, filesFor, newFolder, optionsOf, PACKS, readPack } from "./support.js";
import { troupe, troupeJson, type Made } from "./support.js";

const names = (named: { getName(): string }[]) => named.map((each) => each.getName());
const meshNames = (root: Root) => names(root.listNodes().filter((node) => node.getMesh()));

function assertHas(where: string, present: string[], wanted: (string | undefined)[]): void {
  const missing = wanted.filter((name) => name !== undefined && !present.includes(name));
  assert.deepEqual(missing, [], `${where} lacks ${missing.join(", ")}`);
}

export function hasEveryMesh(made: Made): void {
  const pieces = made.wardrobe.pieces.flatMap((file) => meshNames(made.model(file)));
  for (const files of PACKS.map(readPack)) {
    const items = [...files.values()].flatMap((file) => Object.values(file.item ?? {}));
    assert.ok(items.length > 0 && bodiesOf(files).length > 0);
    for (const [key, body] of bodiesOf(files)) {
      assertHas(
        "the pieces",
        pieces,
        items.map((item) => item.look?.[key]?.piece),
      );
      const regions = Object.entries(body.region ?? {});
      const parts = regions.flatMap(([region, { slots = [] }]) =>
        items
          .filter(({ slot = [] }) => [slot].flat().some((each) => slots.includes(each)))
          .map((item) => item.look?.[key]?.part)
          .map((part) => part && `${part}_${region}`),
      );
      const bare = regions.flatMap(([, region]) => [region.bare, region.beside?.bare]);
      const chosen = Object.keys(body.choice ?? {}).flatMap((choice) => optionsOf(body, choice));
      for (const file of filesFor(made, key, body)) {
        const base = regions.length === 0 ? ["Base"] : [];
        const wanted = [...base, ...parts, ...bare, ...chosen.map(({ mesh }) => mesh)];
        assertHas(file, meshNames(made.model(file)), wanted);
      }
    }
  }
}

export function hasEveryColourAndPosture(made: Made): void {
  for (const [key, body] of PACKS.map(readPack).flatMap(bodiesOf)) {
    const entry = required(made.wardrobe.bodies[key], key);
    const postures = Object.values(body.state ?? {}).map(({ posture }) => posture);
    assertHas(`the postures of ${key}`, Object.keys(entry.postures ?? {}), postures);

    // A choice that picks neither a model nor a mesh can only show as a tint.
    const tinted = Object.keys(body.choice ?? {}).filter(
      (choice) =>
        !entry.models.some(({ when }) => when?.[choice]) &&
        !optionsOf(body, choice).some(({ mesh }) => mesh),
    );
    for (const choice of tinted) {
      const options = optionsOf(body, choice).map((option) => option.key);
      assertHas(`the tints of ${choice}`, Object.keys(entry.tints?.[choice] ?? {}), options);
    }
    for (const file of filesFor(made, key, body)) {
      const root = made.model(file);
      const materials = names(root.listMaterials()).map((name) => name.replace(/\..*/, ""));
      assertHas(file, materials, [...tinted, ...Object.keys(body.part ?? {})]);
      const joints = names(root.listSkins().flatMap((skin) => skin.listJoints()));
      assertHas(file, joints, [...entry.head, entry.upper, entry.stoop]);
    }
  }
}

interface Imported {
  clips: { name: string; seconds: number }[];
}

/** Checks a copy of a pack in which each body lists its model's joints and clips, less `omitted`. */
export function checkAgainstModels(made: Made, pack: string, variant: number, omitted = "") {
  const copy = newFolder();
  cpSync(pack, copy, { recursive: true });
  for (const [path, contents] of readPack(pack)) {
    if (!contents.body) continue;
    for (const [key, body] of Object.entries(contents.body)) {
      const files = filesFor(made, key, body);
      const file = required(files[variant % files.length], "a file");
      const { clips } = troupeJson("import", join(made.folder, file), "--key", key) as Imported;
      const joints = names(
        made
          .model(file)
          .listSkins()
          .flatMap((skin) => skin.listJoints()),
      );
      Object.assign(body, {
        joints: joints.filter((name) => name !== omitted),
        clips: clips.filter(({ name }) => name !== omitted),
      });
    }
    writeFileSync(join(copy, path), stringify(contents));
  }
  return troupe("check", copy);
}

export function satisfiesTroupeCheck(made: Made): void {
  for (const pack of PACKS) {
    const counts = bodiesOf(readPack(pack)).map(([key, body]) => filesFor(made, key, body).length);
    for (let variant = 0; variant < Math.max(...counts); variant++) {
      const { status, stderr } = checkAgainstModels(made, pack, variant);
      assert.equal(status, 0, stderr);
    }
  }
}

export async function isValidGltf({ folder }: Made): Promise<void> {
  const files = readdirSync(folder).filter((name) => name.endsWith(".glb"));
  assert.ok(files.length > 0);
  for (const file of files) {
    const { issues } = await validateBytes(readFileSync(join(folder, file)));
    const faults = issues.messages.filter(({ severity }) => severity <= 1);
    assert.deepEqual(faults.slice(0, 5), [], file);
  }
}

export function assertSameFiles(first: Made, second: Made): void {
  const files = readdirSync(first.folder);
  assert.deepEqual(readdirSync(second.folder), files);
  for (const file of files) {
    const bytes = ({ folder }: Made) => readFileSync(join(folder, file));
    assert.ok(bytes(first).equals(bytes(second)), `${file} differs`);
  }
}

/** Where a bone is at each of a clip's frames, and the seconds from one to the next. */
export function trace(root: Root, clip: string, bone: string) {
  const animation = required(
    root.listAnimations().find((each) => each.getName() === clip),
    clip,
  );
  const node = required(
    root.listNodes().find((each) => each.getName() === bone),
    bone,
  );
  const inputs = animation.listSamplers().map((sampler) => required(sampler.getInput(), "times"));
  const count = Math.max(...inputs.map((times) => times.getCount()));
  const places = Array.from({ length: count }, (_, frame) => {
    for (const channel of animation.listChannels()) {
      const values = required(channel.getSampler()?.getOutput(), "values");
      const row = Math.min(frame, values.getCount() - 1);
      const target = required(channel.getTargetNode(), "a bone");
      if (channel.getTargetPath() === "rotation")
        target.setRotation(values.getElement(row, [0, 0, 0, 1]));
      else target.setTranslation(values.getElement(row, [0, 0, 0]));
    }
    return new Vector3(...node.getWorldTranslation());
  });
  return { places, interval: required(inputs[0]?.getMax([])[0], "a length") / (count - 1) };
}

export function sitsAndSwimsInPlace(made: Made): void {
  for (const file of ["human_male.glb", "human_female.glb"]) {
    const within = (clip: string, bone: string, axis: "y" | "z", least: number, most: number) => {
      for (const place of trace(made.model(file), clip, bone).places) {
        const value = place[axis];
        assert.ok(value > least && value < most, `${file}: ${bone}.${axis} is ${value} in ${clip}`);
      }
    };
    for (const clip of ["Sitting_Idle_Loop", "Driving_Loop", "Sitting_Nodding_Loop"]) {
      within(clip, "pelvis", "y", 0.48, 0.6);
      within(clip, "pelvis", "z", -0.4, -0.25);
      within(clip, "foot_l", "y", 0.04, 0.16);
    }
    for (const clip of ["Swim_Idle_Loop", "Swim_Fwd_Loop"]) {
      within(clip, "pelvis", "y", -0.6, 0);
      within(clip, "Head", "y", -0.1, 0.4);
    }
  }
}
