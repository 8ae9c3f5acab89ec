import type { Area } from "../api/types";

const [minScale, maxScale] = [0.05, 160];
const keyStepPx = 60;
const marginPx = 36;

/** Pans and zooms `world`, whose units are metres, inside `frame`. */
export class Camera {
  private x = 0;
  private z = 0;
  /** Pixels to a metre. */
  private scale = 10;

  constructor(
    private readonly frame: HTMLElement,
    private readonly world: SVGElement,
    signal: AbortSignal,
  ) {
    frame.addEventListener("keydown", (event) => this.onKey(event));
    frame.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    frame.addEventListener("pointermove", (event) => {
      if (event.buttons === 1) this.pan(-event.movementX, -event.movementY);
    });
    const resizes = new ResizeObserver(() => this.apply());
    resizes.observe(frame);
    signal.addEventListener("abort", () => resizes.disconnect());
  }

  fit({ from, to }: Area): void {
    this.x = (from[0] + to[0]) / 2;
    this.z = (from[1] + to[1]) / 2;
    this.scale = Math.min(
      (this.frame.clientWidth - 2 * marginPx) / (to[0] - from[0]),
      (this.frame.clientHeight - 2 * marginPx) / (to[1] - from[1]),
    );
    this.zoom(1);
  }

  zoom(factor: number): void {
    this.scale = Math.min(Math.max(this.scale * factor, minScale), maxScale);
    this.apply();
  }

  private pan(rightPx: number, downPx: number): void {
    this.x += rightPx / this.scale;
    this.z += downPx / this.scale;
    this.apply();
  }

  private onKey(event: KeyboardEvent): void {
    const action = {
      ArrowLeft: () => this.pan(-keyStepPx, 0),
      ArrowRight: () => this.pan(keyStepPx, 0),
      ArrowUp: () => this.pan(0, -keyStepPx),
      ArrowDown: () => this.pan(0, keyStepPx),
      "+": () => this.zoom(1.4),
      "=": () => this.zoom(1.4),
      "-": () => this.zoom(1 / 1.4),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  // What is under the pointer stays there.
  private onWheel(event: WheelEvent): void {
    event.preventDefault();
    const box = this.frame.getBoundingClientRect();
    const right = event.clientX - box.left - box.width / 2;
    const down = event.clientY - box.top - box.height / 2;
    this.pan(right, down);
    this.zoom(Math.exp(-event.deltaY / 500));
    this.pan(-right, -down);
  }

  private apply(): void {
    const left = this.frame.clientWidth / 2 - this.x * this.scale;
    const top = this.frame.clientHeight / 2 - this.z * this.scale;
    this.world.setAttribute("transform", `translate(${left} ${top}) scale(${this.scale})`);
    this.world.style.setProperty("--pixel", String(1 / this.scale));
  }
}
