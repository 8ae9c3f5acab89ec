// The scene, and the camera that follows the player through it.
import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Character, Vec3 } from "troupe-client";
import { Cast, type Wardrobe } from "troupe-client/three";
import type { Game } from "../game.js";
import { Markers } from "./markers.js";
import { Portrait } from "./portrait.js";
import { isIndoors, Scenery } from "./scenery.js";
import { Sky } from "./sky.js";

const eyeHeight = 1.3;
const pickMetres = 0.55;

export class Stage {
  readonly camera = new THREE.PerspectiveCamera(42, 1, 0.3, 300);
  readonly cast: Cast;
  readonly orbit: OrbitControls;
  readonly #scene = new THREE.Scene();
  readonly #sky = new Sky();
  readonly #markers = new Markers();
  readonly #portrait: Portrait;
  #scenery: Scenery | undefined;
  #renderer: THREE.WebGLRenderer | undefined;

  constructor(
    private readonly game: Game,
    wardrobe: Wardrobe,
    private readonly canvas: HTMLCanvasElement,
  ) {
    this.cast = new Cast(game.client, wardrobe);
    this.#portrait = new Portrait(wardrobe);
    this.#scene.add(this.cast, this.#sky, this.#markers);
    this.#scene.fog = this.#sky.fog;
    this.camera.position.set(0, 2.1, 8.5);
    this.orbit = Object.assign(new OrbitControls(this.camera, canvas), {
      enablePan: false,
      minDistance: 2,
      maxDistance: 24,
      maxPolarAngle: 1.55,
    });
    game.client.on("zone", () => {
      this.#scenery?.release();
      this.#scenery = undefined;
    });
  }

  /** The heading that is straight ahead on the screen. */
  get heading(): number {
    return THREE.MathUtils.radToDeg(this.orbit.getAzimuthalAngle()) + 180;
  }

  follow({ position: [x, y, z] }: Character): void {
    const { camera, orbit, canvas } = this;
    camera.position.sub(orbit.target).add(orbit.target.set(x, y + eyeHeight, z));
    camera.aspect = canvas.clientWidth / Math.max(canvas.clientHeight, 1);
    // A phone that is held upright would otherwise see a narrow strip.
    camera.fov = camera.aspect < 1 ? 60 : 42;
    camera.updateProjectionMatrix();
    orbit.update();
    camera.updateMatrixWorld();
    this.#sky.position.set(Math.round(x), 0, Math.round(z));
  }

  heightOf({ entity }: Character): number {
    return this.cast.puppets.get(entity)?.appearance?.collider_height ?? 0;
  }

  /** In CSS pixels, or undefined if it is out of sight. */
  onScreen(point: Vec3): [x: number, y: number] | undefined {
    const { x, y, z } = new THREE.Vector3(...point).project(this.camera);
    if (Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) > 1) return undefined;
    return [((1 + x) * this.canvas.clientWidth) / 2, ((1 - y) * this.canvas.clientHeight) / 2];
  }

  /** The other character that is under a pixel, and the point of the ground. */
  pick(x: number, y: number): { who: Character | undefined; ground: Vec3 | undefined } {
    const { clientWidth, clientHeight } = this.canvas;
    const caster = new THREE.Raycaster();
    const pointer = new THREE.Vector2((2 * x) / clientWidth - 1, 1 - (2 * y) / clientHeight);
    caster.setFromCamera(pointer, this.camera);
    const { ray } = caster;
    const [hit] = this.game.characters
      .filter(({ self }) => !self)
      .map((who) => {
        const feet = new THREE.Vector3(...who.position);
        const head = feet.clone().setY(feet.y + this.heightOf(who));
        const miss = Math.sqrt(ray.distanceSqToSegment(feet, head));
        return { who, miss, metres: feet.distanceTo(ray.origin) };
      })
      .filter(({ miss }) => miss < pickMetres)
      .sort((a, b) => a.metres - b.metres);
    const floor = new THREE.Plane(THREE.Object3D.DEFAULT_UP);
    return { who: hit?.who, ground: ray.intersectPlane(floor, new THREE.Vector3())?.toArray() };
  }

  draw(): void {
    const { game, canvas } = this;
    const renderer = (this.#renderer ??= new THREE.WebGLRenderer({ canvas, antialias: true }));
    renderer.shadowMap.enabled = true;
    const size = new THREE.Vector2(canvas.clientWidth, canvas.clientHeight);
    if (!renderer.getSize(new THREE.Vector2()).equals(size)) {
      renderer.setDrawingBufferSize(size.x, size.y, Math.min(devicePixelRatio, 2));
    }
    if (!this.#scenery) {
      this.#scene.add((this.#scenery = new Scenery(game.zone)));
      this.#sky.setIndoors(isIndoors(game.zone));
    }
    this.#scenery.flicker(performance.now() / 1000);
    this.#markers.update(game, this.cast);
    renderer.render(this.#scene, this.camera);
  }

  /** Gives a new picture of the player, or undefined if the last one still holds. */
  drawPortrait(): string | undefined {
    const { self, client } = this.game;
    if (!self || self.appearance_key === this.#portrait.key) return undefined;
    const { appearance } = client.look();
    // At rest, since the picture is kept until the clothes change.
    const { body, state } = appearance;
    const { activity } = client.derive({ body, ...(state !== null && { state }) });
    return this.#portrait.draw({ appearance, activity });
  }
}
