// A zone in three dimensions. Its walls, water and fixtures are the server's. The square, the paths
// and the plants are only for the eye, and a character walks through them.
import * as THREE from "three";
import type { Zone } from "troupe-client";
import * as props from "./props.js";
import { randomFrom, shade, Shapes } from "./shapes.js";
import { distanceOutside, measure } from "./terrain.js";

const margin = 45;
const groundCells = 64;
const [trees, plants, maxPathMetres] = [260, 1500, 60];
const squareRadius = 5.6;
const roofs = ["#b5523b", "#4f6f8f", "#c7913f"];
const petals = ["#fff6e0", "#ffd54a", "#f0788c", "#a98cf0"];

const pick = <Value>(values: Value[], random: () => number) =>
  values[Math.floor(random() * values.length)] as Value;

export const isIndoors = (zone: Zone) => /crypt|cave|dungeon/.test(zone.key);

export class Scenery extends THREE.Group {
  readonly #flames: THREE.Mesh[] = [];
  readonly #solids = new Shapes();
  readonly #flats = new Shapes();
  readonly #random: () => number;
  /** Where nothing may grow. */
  readonly #clearings: [x: number, z: number, radius: number][] = [];

  constructor(private readonly zone: Zone) {
    super();
    this.#random = randomFrom(zone.key);
    this.#addAreas();
    this.#addFixtures();
    if (isIndoors(zone)) {
      this.#addVault();
    } else {
      const isSettled = zone.fixtures.some(({ kind }) => kind === "seat");
      if (isSettled) this.#addSquare();
      if (isSettled) this.#addCottages();
      this.#addTrees();
      this.#addPlants();
    }
    const flats = Object.assign(this.#flats.mesh(), { castShadow: false });
    this.add(this.#ground(), flats, this.#solids.mesh());
  }

  flicker(seconds: number): void {
    for (const flame of this.#flames) {
      flame.scale.y = 1 + 0.15 * Math.sin(seconds * 11) + 0.1 * Math.sin(seconds * 17);
      flame.rotation.y = seconds * 2;
    }
  }

  release(): void {
    this.removeFromParent();
    for (const mesh of this.children) (mesh as THREE.Mesh).geometry.dispose();
  }

  // Hills close the view beyond the bounds.
  #heightAt(x: number, z: number): number {
    const beyond = Math.max(distanceOutside(this.zone.bounds, x, z) - 18, 0);
    return beyond * (0.3 + 0.14 * Math.sin(x / 11) * Math.cos(z / 13));
  }

  #ground(): THREE.Mesh {
    const { x, z, width, depth } = measure(this.zone.bounds);
    const size = [width + 2 * margin, depth + 2 * margin] as const;
    const geometry = new THREE.PlaneGeometry(...size, groundCells, groundCells);
    const points = geometry
      .rotateX(-Math.PI / 2)
      .translate(x, 0, z)
      .getAttribute("position");
    const colors: number[] = [];
    const [dark, light] = isIndoors(this.zone) ? ["#3c3a44", "#55525e"] : ["#5f9a43", "#93bb55"];
    for (let index = 0; index < points.count; index++) {
      const [east, south] = [points.getX(index), points.getZ(index)];
      points.setY(index, this.#heightAt(east, south));
      const mix = 0.3 + 0.25 * Math.sin(east / 7) * Math.sin(south / 9) + 0.45 * this.#random();
      colors.push(...new THREE.Color(dark).lerp(new THREE.Color(light), mix).toArray());
    }
    geometry.setAttribute("color", new THREE.Float32BufferAttribute(colors, 3));
    const material = new THREE.MeshLambertMaterial({ vertexColors: true, flatShading: true });
    return Object.assign(new THREE.Mesh(geometry, material), { receiveShadow: true });
  }

  #addAreas(): void {
    for (const [index, area] of this.zone.areas.entries()) {
      const { x, z, width, depth } = measure(area);
      // Later ones lie over earlier ones.
      const y = 0.03 + 0.03 * (index / this.zone.areas.length);
      if (area.terrain === "ground") {
        this.#flats.box([width, 0.01, depth], "#c9ae78", [x, y, z]);
      } else if (area.terrain === "water") {
        this.#flats.box([width + 1.6, 0.01, depth + 1.6], "#dcc890", [x, 0.01, z]);
        this.#flats.box([width, 0.01, depth], "#4fa6c9", [x, y, z]);
      } else if (Math.min(width, depth) < 4) {
        this.#solids.at([x, 0, z], 0, () => props.wall(this.#solids, width, depth));
      } else {
        const roof = roofs[index % roofs.length] ?? "";
        this.#solids.at([x, 0, z], 0, () => props.house(this.#solids, width, depth, roof));
        this.#addPath(x, z + depth / 2);
      }
    }
  }

  #addFixtures(): void {
    for (const fixture of this.zone.fixtures) {
      const { position, yaw, kind, role } = fixture;
      this.#clearings.push([position[0], position[2], 1.2]);
      this.#solids.at(position, THREE.MathUtils.degToRad(yaw), () =>
        props.fixture(this.#solids, fixture, this.#random),
      );
      if (kind === "door") this.#addPath(position[0], position[2]);
      if (role === "fire") this.#addFlame(position[0], position[1] + 0.1, position[2]);
    }
  }

  #addFlame(x: number, y: number, z: number): void {
    const shapes = new Shapes();
    shapes.post([0, 0.2, 0.75], "#ff8a2a", [0, 0.37, 0], undefined, 5);
    for (const side of [-1, 1]) shapes.post([0, 0.14, 0.45], "#ffd45e", [side * 0.12, 0.22, 0]);
    const flame = shapes.mesh(new THREE.MeshBasicMaterial({ vertexColors: true }));
    flame.position.set(x, y, z);
    this.#flames.push(flame);
    this.add(flame);
  }

  #addPath(toX: number, toZ: number): void {
    if (isIndoors(this.zone)) return;
    const [fromX, , fromZ] = this.zone.spawn;
    const metres = Math.hypot(toX - fromX, toZ - fromZ);
    if (metres === 0 || metres > maxPathMetres) return;
    for (let step = 0; step <= metres; step += 0.7) {
      const bend = 0.06 * metres * Math.sin((2 * Math.PI * step) / metres);
      const x = THREE.MathUtils.lerp(fromX, toX, step / metres) + bend;
      const z = THREE.MathUtils.lerp(fromZ, toZ, step / metres);
      this.#flats.disc(1 + 0.25 * this.#random(), "#c9ae78", [x, 0.008, z], 7, step);
      this.#clearings.push([x, z, 1.2]);
    }
  }

  #addSquare(): void {
    const [x, , z] = this.zone.spawn;
    this.#clearings.push([x, z, squareRadius + 0.5]);
    this.#flats.disc(squareRadius + 0.6, "#c9ae78", [x, 0.008, z], 22);
    for (let radius = 0; radius < squareRadius; radius += 0.52) {
      const stones = Math.max(Math.round(radius * 11.8), 1);
      for (let stone = 0; stone < stones; stone++) {
        const turn = (2 * Math.PI * stone) / stones + radius;
        const at = [x + radius * Math.sin(turn), 0.016, z + radius * Math.cos(turn)] as const;
        const tint = shade("#cfc5b0", -0.3 * this.#random());
        this.#flats.disc(0.27, tint, [...at], 6, this.#random());
      }
    }
    this.#addBunting(x, z);
  }

  // Behind the square as the camera first sees it, where it hides nobody.
  #addBunting(x: number, z: number): void {
    const shapes = this.#solids;
    const poles = [-13.5, -4.5, 4.5, 13.5];
    shapes.at([x, 0, z - 14], 0, () => {
      for (const pole of poles) {
        shapes.post([0.06, 0.09, 4], "#6a4528", [pole, 2, 0]);
        for (let flag = 0; flag < 14 && pole !== poles.at(-1); flag++) {
          const along = (flag + 0.5) / 14;
          const [across, y] = [pole + 9 * along, 3.9 - 2.8 * along * (1 - along)];
          const tilt = 0.31 * (2 * along - 1);
          shapes.box([0.68, 0.02, 0.02], "#6a4528", [across, y, 0], [0, 0, tilt]);
          const pennant = new THREE.ConeGeometry(0.24, 0.5, 4).scale(1, -1, 0.06).rotateY(Math.PI);
          shapes.add(
            pennant,
            petals[flag % petals.length] ?? "",
            [across, y - 0.25, 0],
            [0, 0, tilt],
          );
        }
      }
    });
  }

  // Outside the bounds, where nobody can walk into them.
  #addCottages(): void {
    const { x, z, width, depth } = measure(this.zone.bounds);
    for (let side = 0; side < 4; side++) {
      const [along, out] = side % 2 ? [depth, width] : [width, depth];
      const yaw = (side * Math.PI) / 2;
      for (const share of [-0.33, -0.05, 0.28]) {
        const spot = new THREE.Vector3(share * along, 0, -out / 2 - 3.5);
        spot.applyAxisAngle(THREE.Object3D.DEFAULT_UP, yaw).add({ x, y: 0, z });
        this.#clearings.push([spot.x, spot.z, 5]);
        this.#solids.at(spot.toArray(), yaw, () =>
          props.house(this.#solids, 6 + 2 * this.#random(), 5.5, pick(roofs, this.#random)),
        );
      }
    }
  }

  #addVault(): void {
    const { x, z, width, depth } = measure(this.zone.bounds);
    for (const side of [-1, 1]) {
      const [east, south] = [x + side * (width / 2 + 0.5), z + side * (depth / 2 + 0.5)];
      this.#solids.at([east, 0, z], 0, () => props.wall(this.#solids, 1, depth + 2));
      this.#solids.at([x, 0, south], 0, () => props.wall(this.#solids, width, 1));
      for (const share of [-0.25, 0.25]) {
        this.#addFlame(east, 1.5, z + share * depth);
        this.#addFlame(x + share * width, 1.5, south);
      }
    }
  }

  /** Tries `count` places within `reach` of the spawn point, and grows on those that have room. */
  #scatter(count: number, [near, far]: [number, number], room: number, grow: () => void): void {
    const { spawn, areas, bounds } = this.zone;
    for (let attempt = 0; attempt < count; attempt++) {
      const [turn, metres] = [2 * Math.PI * this.#random(), near + (far - near) * this.#random()];
      const [x, z] = [spawn[0] + metres * Math.sin(turn), spawn[2] + metres * Math.cos(turn)];
      const crowded =
        distanceOutside(bounds, x, z) > margin - 3 ||
        areas.some((area) => distanceOutside(area, x, z) < room + 1) ||
        this.#clearings.some(
          ([east, south, radius]) => Math.hypot(x - east, z - south) < radius + room,
        );
      if (!crowded) {
        this.#solids.at([x, this.#heightAt(x, z), z], 9 * turn, grow, 0.8 + 0.6 * this.#random());
      }
    }
  }

  #addTrees(): void {
    const { width, depth } = measure(this.zone.bounds);
    const edge = Math.min(Math.max(width, depth) / 2, 100);
    const grow = () => {
      if (this.#random() < 0.45) props.pine(this.#solids, this.#random);
      else props.oak(this.#solids, this.#random, this.#random() < 0.15 ? "#d59a35" : undefined);
    };
    this.#scatter(edge, [19, Math.max(edge, 19)], 2.5, grow);
    this.#scatter(trees, [edge + 4, edge + margin], 1.5, grow);
  }

  #addPlants(): void {
    const [shapes, random] = [this.#solids, this.#random];
    this.#scatter(plants, [2, 45], 0, () => {
      const kind = random();
      if (kind < 0.02) {
        shapes.lump([0.3, 0.16, 0.24], "#a3a099", [0, 0.05, 0]);
      } else if (kind < 0.25) {
        shapes.add(new THREE.ConeGeometry(0.015, 0.2, 3, 1, true), "#4c8a3a", [0, 0.1, 0]);
        shapes.add(new THREE.OctahedronGeometry(0.05), pick(petals, random), [0, 0.2, 0]);
      } else {
        for (const lean of [-0.45, 0, 0.45]) {
          const blade = new THREE.ConeGeometry(0.03, 0.22, 3, 1, true);
          shapes.add(
            blade,
            shade("#7fb84a", 0.3 * random()),
            [-0.12 * lean, 0.09, 0],
            [0, 0, lean],
          );
        }
      }
    });
  }
}
