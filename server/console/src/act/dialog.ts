import type { Context } from "../page";
import { type Child, fill, h } from "../ui/dom";
import { button, form } from "../ui/parts";
import { type Action, pause } from "./runner";
import { actButton, hold, restMs } from "./steady";

/** Opens it over the page, until it is closed or any signal aborts. */
export function showDialog(
  title: string,
  body: HTMLElement,
  signal?: AbortSignal,
): HTMLDialogElement {
  const dialog = h("dialog", { "aria-label": title }, h("h2", {}, title), body);
  const close = () => dialog.close();
  signal?.addEventListener("abort", close);
  // Either way, the second half of a double click would land on something new.
  dialog.addEventListener("close", () => {
    signal?.removeEventListener("abort", close);
    dialog.remove();
    void hold();
  });
  document.body.append(dialog);
  dialog.showModal();
  void hold();
  return dialog;
}

export interface Question<T> {
  title: string;
  /** What will happen, and any fields. */
  body: Child[];
  /** The confirming button's text. */
  verb: string;
  danger?: boolean;
  action: () => Action<T>;
}

export interface Asked {
  confirm: HTMLButtonElement;
  /** Runs a step before the confirmation, such as a dry run. */
  step: <T>(action: Action<T>) => Promise<boolean>;
}

/** Asks before acting. A refusal or a lost answer leaves the question open, with its values. */
export function ask<T>({ runner, signal }: Context, question: Question<T>): Asked {
  const problem = h("div", { role: "alert" });
  const confirm = actButton(question.verb, undefined, {
    class: question.danger ? "primary danger" : "primary",
  });

  function step<Step>(action: Action<Step>): Promise<boolean> {
    fill(problem);
    return runner.run(action, (told) => {
      fill(problem, told);
      return dialog.open;
    });
  }

  async function submit(): Promise<void> {
    // It stays long enough to take the second half of a double click.
    const [succeeded] = await Promise.all([step(question.action()), pause(restMs)]);
    if (succeeded) dialog.close();
  }

  const buttons = h(
    "div",
    { class: "buttons" },
    button("Cancel", () => dialog.close()),
    confirm,
  );
  const body = form(submit, ...question.body, problem, buttons);
  body.className = "stack";
  const dialog = showDialog(question.title, body, signal);
  return { confirm, step };
}

/** A button that opens a question. One in a list names its subject, for those who cannot see it. */
export function asking(
  text: string,
  open: () => unknown,
  { subject, danger }: { subject?: string; danger?: boolean } = {},
): HTMLButtonElement {
  return button(`${text}…`, open, {
    class: [subject && "small", danger && "danger"].filter(Boolean).join(" "),
    "aria-label": subject ? `${text} ${subject}` : text,
    "aria-haspopup": "dialog",
  });
}
