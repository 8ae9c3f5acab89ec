// Which meshes an appearance draws, and in what colours.
import { Color, type Material, SRGBColorSpace } from "three";
import type { Appearance, Dye } from "../types.js";
import type { Model } from "./model.js";

export interface WantedMesh {
  /** The first that the model has is drawn. */
  names: string[];
  dye?: Dye | undefined;
}

export function wantedMeshes(model: Model, appearance: Appearance): WantedMesh[] {
  const plain = new Set([...model.meshes.keys()].filter((name) => name.startsWith("Base")));
  const parts: WantedMesh[] = [];
  for (const [key, region] of Object.entries(appearance.regions)) {
    if (region?.bare !== undefined) plain.add(region.bare);
    if (region?.part === undefined) continue;
    const name = `${region.part}_${key}`;
    parts.push({ names: [`${name}_${region.palette ?? 0}`, name], dye: region.dye });
  }
  for (const name of Object.values(appearance.look_meshes)) plain.add(name);
  return [...[...plain].map((name) => ({ names: [name] })), ...parts];
}

function fromSrgb([red, green, blue]: readonly [number, number, number], full: number): Color {
  return new Color().setRGB(red / full, green / full, blue / full, SRGBColorSpace);
}

/** Undefined for a material that has no colour. */
export function colorOf(
  material: Material,
  model: Model,
  { looks, colors, textures }: Appearance,
  dye: Dye | undefined,
): Color | undefined {
  if (!("color" in material && material.color instanceof Color)) return undefined;
  const name = material.name.split(".")[0] ?? "";
  const own = material.color.clone();
  if (Object.hasOwn(looks, name)) {
    return own.multiply(new Color(model.art.tints?.[name]?.[looks[name] ?? ""] ?? "white"));
  }
  const color = Object.hasOwn(colors, name) && colors[name];
  if (color) {
    const outermost = textures[name]?.at(-1);
    return outermost ? fromSrgb(outermost.dye, 100) : fromSrgb(color, 255);
  }
  return dye && !name.startsWith("fixed") ? own.multiply(fromSrgb(dye, 100)) : own;
}
