// Plays the two layers. The mixer only samples and blends: each clip's time is set from the derived
// state, so a late arrival sees the same moment of an action as everybody else.
import { type AnimationAction, AnimationMixer, MathUtils, type Object3D } from "three";
import type { Animation, Layer } from "../types.js";
import type { SplitClip } from "./model.js";

/** A clip that shows in the pose. */
export interface Playing {
  clip: string;
  /** Seconds into the clip. */
  time: number;
  /** From 0 to 1, within its layer. */
  weight: number;
}

interface Track extends Playing {
  halves: SplitClip;
  rate: number;
  loop: boolean;
  timed: boolean;
}

function advance(track: Track, time: number): void {
  const { duration } = track.halves.lower;
  track.time = track.loop && duration > 0 ? time % duration : Math.min(time, duration);
}

// An action is fitted to its length: played once, or if it loops, a whole number of times.
function rateOf({ length, loop }: Layer, duration: number, rate: number): number {
  if (!length || duration === 0) return rate;
  return ((loop ? Math.max(Math.round(length / duration), 1) : 1) * duration) / length;
}

class Crossfade {
  tracks: Track[] = [];
  #current: Track | undefined;
  #fade = 0;

  /** `seconds` of Infinity cuts. Without a clip, the whole layer fades out. */
  play(layer: Layer | null, halves: SplitClip | undefined, rate: number, seconds: number): void {
    const previous = this.#current;
    const current = (this.#current = layer && halves ? this.#trackOf(halves) : undefined);
    const step = Number.isFinite(seconds) ? seconds : 0;
    for (const track of this.tracks) {
      if (track !== current) advance(track, track.time + step * track.rate);
    }
    if (layer && current) {
      const { duration } = current.halves.lower;
      current.timed = layer.elapsed !== null;
      current.loop = layer.loop;
      current.rate = rateOf(layer, duration, rate);
      // From a walk into a run, the same foot stays in front.
      if (current.weight === 0 && current.loop && previous?.loop && !previous.timed) {
        current.time = (previous.time / (previous.halves.lower.duration || 1)) * duration;
      }
      const { elapsed } = layer;
      advance(
        current,
        elapsed === null ? current.time + step * current.rate : elapsed * current.rate,
      );
      this.#fade = layer.fade;
    }
    this.#blend(this.#fade > 0 ? seconds / this.#fade : Infinity);
  }

  get weight(): number {
    return this.tracks.reduce((sum, { weight }) => sum + weight, 0);
  }

  #trackOf(halves: SplitClip): Track {
    const known = this.tracks.find((track) => track.halves === halves);
    if (known) return known;
    const clip = halves.lower.name;
    const track = { clip, halves, time: 0, weight: 0, rate: 1, loop: true, timed: false };
    this.tracks.push(track);
    return track;
  }

  // What the current clip gains, the others lose in proportion, so a fade can interrupt a fade.
  #blend(step: number): void {
    const current = this.#current;
    const others = this.weight - (current?.weight ?? 0);
    if (current) current.weight = Math.min(current.weight + step, 1);
    const left = MathUtils.clamp(others - step, 0, 1 - (current?.weight ?? 0));
    for (const track of this.tracks) {
      if (track !== current) track.weight *= others > 0 ? left / others : 0;
    }
    this.tracks = this.tracks.filter((track) => track === current || track.weight > 0);
  }
}

export class Animator {
  readonly #mixer: AnimationMixer;
  readonly #base = new Crossfade();
  readonly #upper = new Crossfade();
  #actions = new Set<AnimationAction>();
  #idleClip: string | null = null;

  constructor(
    skeleton: Object3D,
    private readonly clipNamed: (name: string) => SplitClip | undefined,
  ) {
    this.#mixer = new AnimationMixer(skeleton);
  }

  get playing(): { base: Playing[]; upper: Playing[] } {
    const list = ({ tracks }: Crossfade) =>
      tracks.map(({ clip, time, weight }) => ({ clip, time, weight }));
    return { base: list(this.#base), upper: list(this.#upper) };
  }

  update(animation: Animation, seconds: number): void {
    const { state, clip, rate, upper } = animation;
    if (state === "idle") this.#idleClip = clip;
    // Where idle stands in for an action, squeezing it into the action's length would be a twitch.
    const standsIn = clip === this.#idleClip && animation.elapsed !== null;
    const base = standsIn ? { ...animation, elapsed: null, length: null, loop: true } : animation;
    const find = (layer: Layer | null) => (layer?.clip ? this.clipNamed(layer.clip) : undefined);
    this.#base.play(base, find(base), rate, seconds);
    this.#upper.play(upper, find(upper), 1, seconds);
    this.#pose();
  }

  #pose(): void {
    const shown = new Set<AnimationAction>();
    const show = ({ halves, time, weight }: Track, half: keyof SplitClip, share: number) => {
      const action = this.#mixer.clipAction(halves[half]);
      // Both layers may play one clip, and then they share its action.
      action.weight = weight * share + (shown.has(action) ? action.weight : 0);
      action.time = time;
      if (!this.#actions.has(action)) action.play();
      shown.add(action);
    };
    const uncovered = Math.max(1 - this.#upper.weight, 0);
    for (const track of this.#base.tracks) {
      show(track, "lower", 1);
      show(track, "upper", uncovered);
    }
    for (const track of this.#upper.tracks) show(track, "upper", 1);
    for (const action of this.#actions) {
      if (!shown.has(action)) action.stop();
    }
    this.#actions = shown;
    this.#mixer.update(0);
  }
}
