// wardrobe.json, as docs/art.md describes it.

export interface BodyArt {
  models: { when?: Record<string, string>; file: string }[];
  /** The bones that share the head's aim. */
  head?: string[];
  /** The upper layer is this bone, and all below it in the tree. */
  upper?: string;
  /** The bone that a posture bends. */
  stoop?: string;
  /** Degrees forwards. */
  postures?: Record<string, number>;
  /** By choice, then option. */
  tints?: Record<string, Record<string, string>>;
}

export interface Manifest {
  bodies: Record<string, BodyArt>;
  pieces?: string[];
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const isText = (value: unknown) => typeof value === "string";
const isListOf = (value: unknown, each: (entry: unknown) => boolean) =>
  Array.isArray(value) && value.every(each);

function need(holds: boolean, rule: string): asserts holds {
  if (!holds) throw new Error(rule);
}

export function parseManifest(text: string): Manifest {
  const manifest: unknown = JSON.parse(text);
  need(isObject(manifest) && isObject(manifest.bodies), "`bodies` must be an object");
  need(isListOf(manifest.pieces ?? [], isText), "`pieces` must list files");
  for (const [key, body] of Object.entries(manifest.bodies)) {
    need(
      isObject(body) && isListOf(body.models, (model) => isObject(model) && isText(model.file)),
      `\`bodies.${key}.models\` must list objects that have a \`file\``,
    );
    need(isListOf(body.head ?? [], isText), `\`bodies.${key}.head\` must list bones`);
  }
  return manifest as unknown as Manifest;
}
