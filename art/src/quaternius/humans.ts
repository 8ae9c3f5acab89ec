// The humans, from Quaternius's packs. What those lack is generated, on their skeleton.

import type { Material, Root } from "@gltf-transform/core";
import { Matrix4 } from "three";
import { Figure } from "../bodies/figure.js";
import { finery, HUMAN_MOTIONS } from "../bodies/human.js";
import { BUILDS, humanoid, type Gender } from "../bodies/human_figure.js";
import { MARSH_MOTIONS, reedHat } from "../bodies/marsh_human.js";
import { perform } from "../clips/biped.js";
import type { Model } from "../gltf.js";
import { required } from "../maths.js";
import type { Ring } from "../shapes.js";
import { moved, type Meshes, type Paint, type Surface } from "../surface.js";
import type { Humans } from "../wardrobe.js";
import { cut } from "./cut.js";
import { importRig, importSurfaces } from "./import.js";
import { readPacks } from "./packs.js";
import { retarget, withFingers } from "./retarget.js";
import { measure, slimArms } from "./tailor.js";

const LIBRARY = "AnimationLibrary_Godot_Standard";
const BODIES = { male: "Superhero_Male_FullBody", female: "Superhero_Female_FullBody" };

const outfitsOf = (who: string, boots: string, pauldron: string) => ({
  peasant_body: `${who}_Peasant_Body`,
  peasant_legs: `${who}_Peasant_Legs`,
  peasant_feet: `${who}_Peasant_Feet`,
  ranger_body: `${who}_Ranger_Body`,
  ranger_legs: `${who}_Ranger_Legs`,
  ranger_arms: `${who}_Ranger_Arms`,
  ranger_feet: `${who}_Ranger_${boots}`,
  ranger_head: `${who}_Ranger_Head_Hood`,
  ranger_acc: `${who}_Ranger_Acc_${pauldron}`,
});
const OUTFITS = {
  male: outfitsOf("Male", "Feet_Boots", "Pauldron"),
  female: outfitsOf("Female", "Feet", "Pauldrons"),
};

/** Each hair's file, and whose head it was modelled on. */
const HAIR = {
  Hair_Long: ["Hair_Long", "female"],
  Hair_Buns: ["Hair_Buns", "female"],
  Hair_Parted: ["Hair_SimpleParted", "male"],
  Hair_Buzzed: ["Hair_Buzzed", "male"],
  Hair_Beard: ["Hair_Beard", "male"],
} as const;

const SKULLS = { male: [1.715, -0.008, 0.098], female: [1.67, -0.012, 0.1] } as const;

const MEASURED_AT = [0.86, 0.94, 1, 1.06, 1.12];
const SLIMMING = { male: 0.3, female: 0.08 };

// The textures are already tan and grey, so these are lighter than the generated humans' tints.
const TINTS = {
  skin: { light: "#ffffff", tan: "#dcc8b4", dark: "#96826f" },
  hair_color: {
    brown: "#a06a42",
    black: "#3c3840",
    blond: "#ffdc8c",
    red: "#f0703a",
    grey: "#ffffff",
  },
};

export async function quaterniusHumans(folder: string): Promise<Humans> {
  const files = await readPacks(folder, [
    LIBRARY,
    ...[BODIES, OUTFITS.male, OUTFITS.female].flatMap((names) => Object.values(names)),
    ...Object.values(HAIR).map(([name]) => name),
  ]);
  const file = (name: string) => required(files.get(name), name);
  const [male, female] = [human("male", file), human("female", file)];
  return { male, female, saltmarsh: saltmarsh(male), tints: TINTS };
}

function human(gender: Gender, file: (name: string) => Root): Model & { figure: Figure } {
  // The outfits' skeleton is narrower than the base body's, and it is the outfits that must meet.
  const rig = importRig(file(OUTFITS[gender].peasant_body));
  const known = Object.values(BODIES).flatMap((name) => file(name).listMaterials());
  const surfaces = (name: string) => importSurfaces(file(name), rig, (of) => paintOf(of, known));
  const bare = cut(surfaces(BODIES[gender]).map((each) => slimArms(each, rig, SLIMMING[gender])));
  const hair = mapValues(HAIR, ([name, modelledOn]) =>
    surfaces(name).map((each) => moved(each, skull(gender).multiply(skull(modelledOn).invert()))),
  );
  const outfits = mapValues(OUTFITS[gender], surfaces);
  // Up to the waist a robe goes over their legs and trousers. Above that, it replaces the body.
  const drawn = BUILDS[gender].torso;
  const covered = [...bare("body", "thighs"), ...outfits.peasant_legs, ...outfits.ranger_legs];
  const torso = [
    ...measure(covered, MEASURED_AT),
    ...drawn
      .filter(([y]) => y > 1.15)
      .map(([y, width, depth, z]): Ring => [y + 0.02, width, depth + 0.008, z - 0.01]),
  ];
  const figure = new Figure(humanoid(rig), {
    ...BUILDS[gender],
    arms: 1.15 * BUILDS[gender].arms,
    torso,
    skull: SKULLS[gender],
  });
  const meshes: Meshes = {
    Base: bare("head"),
    Body: bare("body"),
    Arms: bare("arms"),
    Legs: bare("thighs", "calves"),
    Feet: bare("feet"),
    Feet_Calves: bare("calves", "feet"),
    ...hair,
    ...outfits,
    ...finery(figure, gender === "female" ? hair.Hair_Long : hair.Hair_Buzzed, bare("calves")),
  };
  const theirs = retarget(file(LIBRARY), rig, Object.keys(HUMAN_MOTIONS));
  const idle = required(theirs.Idle_Loop, `the clip Idle_Loop of ${LIBRARY}`);
  const ours = withFingers(perform(figure.biped, HUMAN_MOTIONS), idle);
  return { rig, figure, meshes, clips: { ...ours, ...theirs } };
}

/** The man again, under Saltmarsh's names. It has no choice of hair colour, so that is fixed. */
function saltmarsh({ rig, figure, meshes, clips }: Model & { figure: Figure }): Model {
  const of = (...names: string[]) =>
    names
      .flatMap((name) => required(meshes[name], name))
      .map((each) =>
        each.paint.name.startsWith("hair_color")
          ? { ...each, paint: { ...each.paint, color: TINTS.hair_color.brown } }
          : each,
      );
  const clip = (name: string) => required(clips[name], name);
  const shins = cut(of("Feet_Calves"))("calves");
  return {
    rig,
    meshes: {
      Base: of("Base"),
      Chest: [...of("Body", "Arms", "peasant_legs"), ...shins],
      Feet: of("Feet"),
      Hair_Short: of("Hair_Parted"),
      Hair_Long: of("Hair_Long"),
      Hair_Braid: of("Hair_Buns"),
      tunic_chest: [...of("peasant_body", "Arms", "peasant_legs"), ...shins],
      reed_head: [...reedHat(figure), ...of("Hair_Buzzed")],
      reed_feet: of("ranger_feet"),
    },
    clips: {
      ...withFingers(perform(figure.biped, MARSH_MOTIONS), clip("Idle_Loop")),
      Idle: clip("Idle_Loop"),
      Walk: clip("Walk_Loop"),
      Run: clip("Jog_Fwd_Loop"),
      Cast: clip("Spell_Simple_Idle_Loop"),
      Flinch: clip("Hit_Chest"),
      Die: clip("Death01"),
      Sit: clip("Sitting_Idle_Loop"),
      Drive: clip("Driving_Loop"),
    },
  };
}

function skull(gender: Gender): Matrix4 {
  const [y, z, radius] = SKULLS[gender];
  return new Matrix4().makeScale(radius, radius, radius).setPosition(0, y, z);
}

/** A hair's file may name a material whose texture only a base body carries. */
function paintOf(material: Material, known: Material[]): Paint {
  const name = material.getName();
  const textures = [material, ...known.filter((other) => other.getName() === name)];
  const png = textures.map((each) => each.getBaseColorTexture()?.getImage()).find(Boolean);
  const renamed = name
    .replace(/^MI_(Superhero|Regular)_.*/, "skin.$1")
    .replace(/^MI_Hair_/, "hair_color.")
    .replace(/^MI_Eyes/, "fixed_eyes");
  return { name: renamed, color: "#ffffff", png: png ?? undefined };
}

function mapValues<Key extends string, Value>(
  record: Readonly<Record<Key, Value>>,
  make: (value: Value) => Surface[],
): Record<Key, Surface[]> {
  const entries = Object.entries<Value>(record).map(([key, value]) => [key, make(value)]);
  return Object.fromEntries(entries) as Record<Key, Surface[]>;
}
