import * as THREE from "three";

const day = { horizon: "#dcebf0", zenith: "#5b9fe0", far: 130, sun: 2.3, ambient: 1.7 };
const gloom = { horizon: "#14121c", zenith: "#08070c", far: 40, sun: 0.9, ambient: 1 };
const toSun = new THREE.Vector3(14, 24, 17);
const shadowMetres = 22;

/** The dome, the fog and the light. It goes along with the player, and so do the sun's shadows. */
export class Sky extends THREE.Group {
  readonly fog = new THREE.Fog(day.horizon);
  readonly #sun = new THREE.DirectionalLight("#fff0d6");
  readonly #ambient = new THREE.HemisphereLight("#e4efff", "#a39a78");
  readonly #dome = new THREE.SphereGeometry(200, 16, 24);

  constructor() {
    super();
    const { shadow } = this.#sun;
    this.#sun.position.copy(toSun);
    this.#sun.castShadow = true;
    shadow.mapSize.setScalar(2048);
    Object.assign(shadow, { normalBias: 0.04, radius: 2 });
    const [near, far] = [-shadowMetres, shadowMetres];
    Object.assign(shadow.camera, { left: near, bottom: near, right: far, top: far, far: 70 });
    const paint = { vertexColors: true, side: THREE.BackSide, fog: false, toneMapped: false };
    const dome = new THREE.Mesh(this.#dome, new THREE.MeshBasicMaterial(paint));
    this.add(dome, this.#sun, this.#sun.target, this.#ambient);
  }

  setIndoors(indoors: boolean): void {
    const { horizon, zenith, far, sun, ambient } = indoors ? gloom : day;
    Object.assign(this.fog, { color: new THREE.Color(horizon), near: far / 4, far });
    this.#sun.intensity = sun;
    this.#ambient.intensity = ambient;
    const normals = this.#dome.getAttribute("normal");
    const colors = Array.from({ length: normals.count }, (_, index) => {
      const height = THREE.MathUtils.clamp(3 * normals.getY(index), 0, 1);
      return new THREE.Color(horizon).lerp(new THREE.Color(zenith), height).toArray();
    });
    this.#dome.setAttribute("color", new THREE.Float32BufferAttribute(colors.flat(), 3));
  }
}
