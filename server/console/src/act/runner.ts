import { asFailure, type Call, type Client, type Failure } from "../api/client";
import type { Freshness } from "../live/freshness";
import { type Child, fill, h } from "../ui/dom";
import { button, failureNotice, notice, paragraph } from "../ui/parts";
import { actButton, hold } from "./steady";
import { sendOnce } from "./unanswered";

// A server that hangs right after its answer must not keep that answer from the operator.
const longestRefreshMs = 1500;

export interface Action<T> {
  /** A call changes something, and is sent once. A function only reads. */
  request: Call | (() => Promise<T>);
  /** Follows a success up, and says what happened. */
  done: (answer: T, unfinished: boolean) => Child[];
  /** The refusal's sentence, if not the server's own. */
  explain?: (failure: Failure) => string;
}

export function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** The one way in which the console changes anything. It shows how each action went. */
export class Runner {
  readonly outcome = h("div", { class: "outcome", role: "status" });
  /** The outcome is that of an action which is running, or whose answer was lost. */
  private open = false;

  constructor(
    private readonly client: Client,
    private readonly freshness: Freshness,
  ) {}

  /** Gives whether it succeeded. `showFailure` may take a failure's notice, by giving true. */
  async run<T>(action: Action<T>, showFailure?: (told: HTMLElement) => boolean): Promise<boolean> {
    const work = this.attempt(action, showFailure);
    await hold(work);
    return work;
  }

  /** Clears an outcome that needs nothing more from the operator. */
  tidy(): void {
    if (!this.open) fill(this.outcome);
  }

  private async attempt<T>(
    action: Action<T>,
    showFailure?: (told: HTMLElement) => boolean,
  ): Promise<boolean> {
    const { request } = action;
    const changes = typeof request !== "function";
    this.open = true;
    fill(this.outcome, notice("plain", "Working…"));
    try {
      const { value, replayed, unfinished } = changes
        ? await sendOnce<T>(this.client, request)
        : { value: await request(), replayed: false, unfinished: false };
      const told = action.done(value, unfinished);
      // The page shows the change by the time that it says so.
      if (changes) await Promise.race([this.freshness.refresh(), pause(longestRefreshMs)]);
      const once = replayed && paragraph("The earlier try had done it, so nothing was repeated.");
      this.show(told.length > 0 && notice("good", ...told, once), false);
      return true;
    } catch (thrown) {
      const failure = asFailure(thrown);
      const told = failureNotice(failure, action.explain?.(failure));
      const inDoubt = changes && failure.transient;
      if (inDoubt)
        told.append(paragraph("It may have taken effect. Trying again will not repeat it."));
      if (showFailure?.(told)) {
        this.show(false, false);
      } else {
        if (inDoubt) told.append(actButton("Try again", () => this.run(action)));
        this.show(told, inDoubt);
      }
      return false;
    }
  }

  private show(told: HTMLElement | false, open: boolean): void {
    this.open = open;
    const dismiss = { class: "quiet dismiss", "aria-label": "Dismiss" };
    fill(this.outcome, told, told && button("×", () => fill(this.outcome), dismiss));
  }
}
