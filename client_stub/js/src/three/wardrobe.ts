import type { Material, Mesh, Object3D } from "three";
import { type GLTF, GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { messageOf, TroupeError } from "../errors.js";
import { readBytes } from "../platform.js";
import type { Appearance, Dye } from "../types.js";
import { type Manifest, parseManifest } from "./manifest.js";
import { isMesh, Model, nameInFile } from "./model.js";
import { colorOf, wantedMeshes } from "./outfit.js";
import { Shared } from "./shared.js";

export interface WardrobeOptions {
  /** One that you have set up, such as with a Draco decoder. */
  loader?: GLTFLoader;
  /** Told once of each body, mesh, bone or clip that the art lacks. `console.warn` by default. */
  onMissing?: (message: string) => void;
}

/** What everyone with one appearance key is drawn with. */
export interface Outfit {
  model: Model;
  /** Each primitive of the model that is drawn, with its material and its mesh's name. */
  parts: Map<Mesh, { name: string; material: Material }>;
  /** Gives a copy of a piece, in its colours. */
  piece(mesh: string, dye: Dye): Object3D | undefined;
}

type HeldOutfit = Outfit & { materialKeys: Set<string> };

async function loadFile<Value>(
  url: URL,
  parse: (bytes: Uint8Array<ArrayBuffer>) => Value | Promise<Value>,
): Promise<Value> {
  try {
    return await parse(await readBytes(url));
  } catch (cause) {
    throw new TroupeError("bad_request", `Cannot load ${url.href}: ${messageOf(cause)}`, { cause });
  }
}

/** A folder of art. All of it is loaded at the start, so that dressing never waits for a file. */
export class Wardrobe {
  readonly #models = new Map<string, { when: Record<string, string>; model: Model }[]>();
  readonly #pieces = new Map<string, Object3D>();
  readonly #reported = new Set<string>();
  readonly #materials = new Shared<Material>((material) => material.dispose());
  readonly #outfits = new Shared<HeldOutfit>(({ materialKeys }) => {
    for (const key of materialKeys) this.#materials.release(key);
  });

  private constructor(private readonly onMissing: (message: string) => void) {}

  /** `url` is that of wardrobe.json. In a page it may be relative. */
  static async load(url: string | URL, options: WardrobeOptions = {}): Promise<Wardrobe> {
    const { loader = new GLTFLoader(), onMissing = console.warn } = options;
    const base = new URL(url, (globalThis as { document?: Document }).document?.baseURI);
    const manifest = await loadFile(base, (bytes) =>
      parseManifest(new TextDecoder().decode(bytes)),
    );
    const files = new Map<string, Promise<GLTF>>();
    const wardrobe = new Wardrobe(onMissing);
    await wardrobe.#fill(manifest, (file) => {
      const at = new URL(file, base);
      const loading =
        files.get(file) ??
        loadFile(at, ({ buffer }) => loader.parseAsync(buffer, new URL(".", at).href));
      files.set(file, loading);
      return loading;
    });
    return wardrobe;
  }

  /** A copy of a piece as its file has it, for one that nobody wears. */
  piece(mesh: string): Object3D | undefined {
    return this.#pieces.get(mesh)?.clone();
  }

  /** For puppets. Each outfit that it gives must be released. */
  acquire(appearance: Appearance): Outfit | undefined {
    const model = this.#models
      .get(appearance.body)
      ?.find(({ when }) =>
        Object.entries(when).every(([choice, option]) => appearance.looks[choice] === option),
      )?.model;
    if (model) return this.#outfits.acquire(appearance.key, () => this.#outfit(model, appearance));
    this.reportMissing(`The wardrobe has no model for the body "${appearance.body}".`);
    return undefined;
  }

  release(appearance: Appearance): void {
    this.#outfits.release(appearance.key);
  }

  reportMissing(message: string): void {
    if (this.#reported.has(message)) return;
    this.#reported.add(message);
    this.onMissing(message);
  }

  async #fill({ bodies, pieces = [] }: Manifest, load: (file: string) => Promise<GLTF>) {
    const loadBodies = Object.entries(bodies).map(async ([body, art]) => {
      const models = art.models.map(async ({ when = {}, file }) => ({
        when,
        model: new Model(file, art, await load(file)),
      }));
      this.#models.set(body, await Promise.all(models));
    });
    const [pieceFiles] = await Promise.all([Promise.all(pieces.map(load)), ...loadBodies]);
    for (const { scene } of pieceFiles) {
      scene.traverse((node) => {
        const name = nameInFile(node);
        if (name !== undefined && !this.#pieces.has(name)) this.#pieces.set(name, node);
      });
    }
  }

  #outfit(model: Model, appearance: Appearance): HeldOutfit {
    const materialKeys = new Set<string>();
    const paint = ({ material }: Mesh, dye: Dye | undefined) => {
      // glTF gives a primitive one material.
      const source = material as Material;
      const color = colorOf(source, model, appearance, dye);
      if (!color) return source;
      const key = `${source.uuid} ${color.toArray().join()}`;
      const painted = this.#materials.acquire(key, () => Object.assign(source.clone(), { color }));
      if (materialKeys.has(key)) this.#materials.release(key);
      materialKeys.add(key);
      return painted;
    };
    const parts: Outfit["parts"] = new Map();
    for (const { names, dye } of wantedMeshes(model, appearance)) {
      const name = names.find((name) => model.meshes.has(name));
      if (name === undefined) {
        this.reportMissing(`${model.file} has no mesh "${names.at(-1) ?? ""}".`);
        continue;
      }
      for (const source of model.meshes.get(name) ?? []) {
        parts.set(source, { name, material: paint(source, dye) });
      }
    }
    const piece = (mesh: string, dye: Dye) => {
      const copy = this.piece(mesh);
      if (!copy) this.reportMissing(`The wardrobe has no piece "${mesh}".`);
      copy?.traverse((node) => {
        if (isMesh(node)) node.material = paint(node, dye);
      });
      return copy;
    };
    return { model, parts, piece, materialKeys };
  }
}
