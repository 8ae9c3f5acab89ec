import { readdir } from "node:fs/promises";
import { join, parse } from "node:path";
import { NodeIO, type Root } from "@gltf-transform/core";

/** Reads the model of each name from anywhere under `folder`. Of two with one name, the first by path. */
export async function readPacks(folder: string, names: string[]): Promise<Map<string, Root>> {
  const all = await readdir(folder, { recursive: true }).catch((cause: unknown) => {
    throw new Error(`cannot read the folder ${folder}: ${reason(cause)}`);
  });
  const models = all.filter((path) => /\.(gltf|glb)$/.test(path)).sort();
  const paths = new Map(models.reverse().map((path) => [parse(path).name, join(folder, path)]));
  const missing = names.filter((name) => !paths.has(name));
  if (missing.length === names.length) {
    throw new Error(`${folder} holds none of Quaternius's models; docs/art.md lists the packs`);
  }
  if (missing.length > 0) {
    throw new Error(`${folder} has no .gltf or .glb of these names: ${missing.join(", ")}`);
  }

  const roots = new Map<string, Root>();
  for (const [name, path] of paths) {
    if (!names.includes(name)) continue;
    const document = await new NodeIO().read(path).catch((cause: unknown) => {
      throw new Error(`cannot read ${path}: ${reason(cause)}`);
    });
    roots.set(name, document.getRoot().setName(path));
  }
  return roots;
}

export function reason(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
