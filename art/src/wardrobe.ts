import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { NodeIO } from "@gltf-transform/core";
import { BEAST_AIMS, horse, wolf } from "./bodies/beasts.js";
import { cart } from "./bodies/cart.js";
import { colonist } from "./bodies/colonist.js";
import { human, HUMAN_TINTS } from "./bodies/human.js";
import { HUMANOID_AIMS, type Gender } from "./bodies/human_figure.js";
import { marshHuman } from "./bodies/marsh_human.js";
import { orc, ORC_AIMS, orcRunt } from "./bodies/orc.js";
import { quadruped } from "./bodies/quadruped.js";
import { round6 } from "./bodies/round6.js";
import { bodyDocument, piecesDocument, type Model } from "./gltf.js";
import { accessories } from "./pieces/accessories.js";
import { heldPieces } from "./pieces/held.js";
import { orcGear } from "./pieces/orc_gear.js";

/** The shape of wardrobe.json, which docs/art.md explains. */
export interface Wardrobe {
  readonly bodies: Record<string, Body>;
  readonly pieces: string[];
}

export interface Body {
  readonly models: { when?: Record<string, string>; file: string }[];
  readonly head: string[];
  readonly upper: string;
  readonly stoop?: string;
  readonly postures?: Record<string, number>;
  readonly tints?: Record<string, Record<string, string>>;
}

/** The part of the art that has more than one source. */
export type Humans = Record<Gender | "saltmarsh", Model> & Pick<Body, "tints">;

export function generatedHumans(): Humans {
  return {
    male: human("male"),
    female: human("female"),
    saltmarsh: marshHuman(),
    tints: HUMAN_TINTS,
  };
}

export async function writeWardrobe(folder: string, humans: Humans): Promise<void> {
  const documents = new Map([
    ["pieces.glb", piecesDocument({ ...heldPieces(), ...orcGear(), ...accessories() })],
  ]);
  const filed = (name: string, model: Model) => {
    documents.set(`${name}.glb`, bodyDocument(model));
    return { file: `${name}.glb` };
  };
  const wardrobe: Wardrobe = {
    bodies: {
      human: {
        models: [
          { when: { gender: "female" }, ...filed("human_female", humans.female) },
          { when: { gender: "male" }, ...filed("human_male", humans.male) },
          // Both packs have a body called "human". Saltmarsh's is the one with no gender.
          filed("human_saltmarsh", humans.saltmarsh),
        ],
        ...HUMANOID_AIMS,
        tints: humans.tints,
      },
      colonist: { models: [filed("colonist", colonist())], ...HUMANOID_AIMS },
      orc: { models: [filed("orc", orc())], ...ORC_AIMS },
      orc_runt: { models: [filed("orc_runt", orcRunt())], ...ORC_AIMS },
      round6: { models: [filed("round6", round6())], head: ["HeadBone"], upper: "TorsoBone" },
      quadruped: {
        models: [filed("quadruped", quadruped())],
        head: ["HeadBone"],
        upper: "HeadBone",
      },
      wolf: { models: [filed("wolf", wolf())], ...BEAST_AIMS },
      horse: { models: [filed("horse", horse())], ...BEAST_AIMS },
      cart: { models: [filed("cart", cart())], head: [], upper: "Bed" },
    },
    pieces: ["pieces.glb"],
  };
  await mkdir(folder, { recursive: true });
  for (const [file, document] of documents) await new NodeIO().write(join(folder, file), document);
  await writeFile(join(folder, "wardrobe.json"), JSON.stringify(wardrobe, null, 2) + "\n");
}
