import * as THREE from "three";
import type { Look } from "troupe-client";
import { Puppet, type Wardrobe } from "troupe-client/three";

const [width, height] = [260, 440];

/** The figure in the paperdoll: a puppet that belongs to no client, posed from a look. */
export class Portrait {
  readonly #puppet: Puppet;
  readonly #scene = new THREE.Scene();
  readonly #camera = new THREE.PerspectiveCamera(20, width / height);
  #renderer: THREE.WebGLRenderer | undefined;

  constructor(wardrobe: Wardrobe) {
    this.#puppet = new Puppet(wardrobe);
    this.#puppet.rotation.y = 0.35;
    const sun = new THREE.DirectionalLight("#fff0d6", 2.3);
    sun.position.set(1, 2, 3);
    this.#scene.add(this.#puppet, sun, new THREE.HemisphereLight("#e4efff", "#a39a78", 1.7));
  }

  get key(): string | undefined {
    return this.#puppet.appearance?.key;
  }

  /** Gives the picture as a URL. */
  draw({ appearance, activity }: Pick<Look, "appearance" | "activity">): string {
    this.#puppet.dress(appearance);
    this.#puppet.animate(activity, Infinity);
    const tall = appearance.collider_height;
    this.#camera.position.set(0, 0.56 * tall, 3.5 * tall);
    this.#renderer ??= new THREE.WebGLRenderer({ alpha: true, antialias: true });
    this.#renderer.setSize(width, height);
    this.#renderer.render(this.#scene, this.#camera);
    return this.#renderer.domElement.toDataURL();
  }
}
