import { liveView } from "../live/poll";
import type { Scripts } from "../api/types";
import type { Context, Page } from "../page";
import { type Child, h } from "../ui/dom";
import { number, plural } from "../ui/format";
import { redrawn } from "../live/redraw";
import { badge, card, empty, heading, muted, row, table, time } from "../ui/parts";

function place({ file, line }: { file: string; line: number }): HTMLElement {
  return h("code", {}, `${file}:${line}`);
}

function errorsCard({ errors }: Scripts): Child {
  const rows = [...errors]
    .sort((a, b) => b.at.localeCompare(a.at))
    .map((error) =>
      row(
        place(error),
        h("div", {}, h("div", {}, error.message), muted(`in ${error.during}`)),
        number(error.count),
        time(error.at),
      ),
    );
  const columns = ["Where", "The last one", "Count", "When"];
  return card("Errors", rows.length > 0 ? table("Errors", columns, rows) : empty("None so far."));
}

function handlersCard({ handlers }: Scripts): Child {
  const rows = [...handlers]
    .sort((a, b) => b.seconds - a.seconds)
    .map((handler) =>
      row(
        `${handler.kind} ${handler.name}`,
        place(handler),
        number(handler.calls),
        handler.errors > 0 ? badge(number(handler.errors), "bad") : "0",
        number(handler.seconds * 1000),
      ),
    );
  const columns = ["Handler", "Where", "Calls", "Errors", "Time, ms"];
  return card("Handlers, since the last reload", table("Handlers", columns, rows));
}

function summary({ totals }: Scripts): Child {
  const parts = [
    `${plural(totals.calls, "call")} in ${number(totals.seconds)} s`,
    plural(totals.errors, "error"),
    `${plural(totals.ticks_over_budget, "tick")} over budget`,
  ];
  return h("p", { class: "lead" }, parts.join(", "));
}

export function scriptsPage(context: Context): Page {
  const body = h("div", { class: "stack" });
  const show = redrawn(body, (scripts: Scripts) =>
    scripts.handlers.length === 0 && scripts.errors.length === 0
      ? [empty("This pack has no scripts.")]
      : [summary(scripts), errorsCard(scripts), handlersCard(scripts)],
  );
  const view = liveView(context, body, {
    load: () => context.client.get<Scripts>("scripts"),
    show,
  });
  return {
    title: "Scripts",
    element: h("div", { class: "stack" }, heading("Scripts"), view.element),
  };
}
