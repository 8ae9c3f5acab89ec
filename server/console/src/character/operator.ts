import { asFailure, path } from "../api/client";
import type { Context } from "../page";
import { type Child, fill, h } from "../ui/dom";
import { button, failureNotice, notice } from "../ui/parts";

const defaultReason = "console";

// randomUUID() exists only on HTTPS and loopback.
function idempotencyKey(): string {
  const words = [...crypto.getRandomValues(new Uint32Array(4))];
  return `console-${words.map((word) => word.toString(16).padStart(8, "0")).join("")}`;
}

/** Acts on one character, one action at a time, and shows how each went. */
export class Operator {
  readonly reason = h("input", { placeholder: defaultReason, maxlength: 256 });
  readonly outcome = h("div", { class: "outcome", role: "status" });
  private busy = false;

  constructor(
    private readonly context: Context,
    readonly name: string,
    private readonly onChange: () => Promise<void>,
  ) {}

  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- `tell` names it
  transact<Result>(op: object, tell: (result: Result) => Child[]): Promise<void> {
    const body = {
      reason: this.reason.value.trim() || defaultReason,
      ops: [{ ...op, character: this.name }],
    };
    // One key for every try, so that the op happens once even if an answer is lost.
    const headers = { "Idempotency-Key": idempotencyKey() };
    return this.attempt(async () => {
      const answer = await this.context.client.post<{ results: [Result] }>(
        "transactions",
        body,
        headers,
      );
      return tell(answer.results[0]);
    });
  }

  kick(): Promise<void> {
    const reason = this.reason.value.trim();
    return this.attempt(async () => {
      const { kicked } = await this.context.client.post<{ kicked: boolean }>(
        path`characters/${this.name}/kick`,
        reason ? { reason } : {},
      );
      return [kicked ? `Kicked ${this.name}.` : `${this.name} was not online.`];
    });
  }

  private async attempt(act: () => Promise<Child[]>): Promise<void> {
    if (this.busy) return;
    this.busy = true;
    fill(this.outcome, notice("plain", "Working…"));
    const told = await act().then(
      (result) => notice("good", ...result),
      (thrown: unknown) => this.explain(thrown, act),
    );
    // The page shows the change by the time that it says so.
    await this.onChange();
    fill(this.outcome, told);
    this.busy = false;
  }

  private explain(thrown: unknown, act: () => Promise<Child[]>): HTMLElement {
    const failure = asFailure(thrown);
    // There is only one op, and one character.
    const message = failure.message.replace(/^ops\[0\]: /, "").replace(`${this.name}: `, "");
    const told = failureNotice(failure, message);
    if (failure.transient) {
      const retry = button("Try again", () => this.attempt(act));
      told.append(h("p", {}, "It may have taken effect. Trying again will not repeat it."), retry);
    }
    return told;
  }
}
