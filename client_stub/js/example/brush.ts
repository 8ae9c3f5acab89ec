// Flat shapes on a canvas, and the colours of the day and the night.

const day = {
  outside: "#7f9c73",
  ground: "#b4cf98",
  tile: "#aeca92",
  tuft: "#93b57a",
  square: "#dcd3b2",
  water: "#82bfdc",
  shore: "#e6dcb8",
  wall: "#8d8378",
  wallTop: "#aca296",
  wood: "#a8764a",
  darkWood: "#7a5233",
  leaves: "#4e8f56",
  litLeaves: "#68a868",
  shadow: "#1c2a1833",
  text: "#1f2a22",
  muted: "#4a584d",
  plate: "#fdfdfad9",
  accent: "#2f6f52",
  onAccent: "#ffffff",
};

const night: typeof day = {
  outside: "#131c18",
  ground: "#27392e",
  tile: "#25362c",
  tuft: "#35503e",
  square: "#414438",
  water: "#27506b",
  shore: "#474a3c",
  wall: "#3f3d3b",
  wallTop: "#575450",
  wood: "#8a6340",
  darkWood: "#5e4129",
  leaves: "#2f6340",
  litLeaves: "#3f7a4e",
  shadow: "#00000055",
  text: "#e4ebe4",
  muted: "#a9b9ae",
  plate: "#101613cc",
  accent: "#79c9a0",
  onAccent: "#0d1a13",
};

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

export class Brush {
  readonly context: CanvasRenderingContext2D;

  constructor(readonly canvas: HTMLCanvasElement) {
    const context = canvas.getContext("2d");
    if (!context) throw new Error("This browser has no 2D canvas.");
    this.context = context;
  }

  get colors(): typeof day {
    return prefersDark.matches ? night : day;
  }

  /** Fits the canvas to its box and fills it. One unit is then one CSS pixel. */
  begin(color: string): void {
    const { canvas } = this;
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    this.context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.box(color, 0, 0, width, height);
  }

  /** Runs `draw` with the origin at a point, and +y along a yaw. */
  at(x: number, y: number, { yaw = 0, scale = 1 }, draw: () => void): void {
    const { context } = this;
    context.save();
    context.translate(x, y);
    context.rotate((-yaw * Math.PI) / 180);
    context.scale(scale, scale);
    draw();
    context.restore();
  }

  box(color: string, x: number, y: number, width: number, height: number, radius = 0): void {
    this.#fill(color, () => this.context.roundRect(x, y, width, height, radius));
  }

  oval(color: string, x: number, y: number, radiusX: number, radiusY = radiusX): void {
    this.#fill(color, () => this.context.ellipse(x, y, radiusX, radiusY, 0, 0, 2 * Math.PI));
  }

  line(color: string, width: number, ...points: [number, number][]): void {
    const { context } = this;
    context.beginPath();
    for (const [x, y] of points) context.lineTo(x, y);
    Object.assign(context, {
      strokeStyle: color,
      lineWidth: width,
      lineCap: "round",
      lineJoin: "round",
    });
    context.stroke();
  }

  #fill(color: string, trace: () => void): void {
    this.context.beginPath();
    trace();
    this.context.fillStyle = color;
    this.context.fill();
  }
}

/** From 0 to 1, and always the same for the same text. */
export function hashOf(text: string): number {
  let hash = 2166136261;
  for (const letter of text) hash = Math.imul(hash ^ letter.charCodeAt(0), 16777619);
  return (Math.imul(hash ^ (hash >>> 15), 2246822507) >>> 0) / 2 ** 32;
}
