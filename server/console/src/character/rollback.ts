import { ask } from "../act/dialog";
import { actButton } from "../act/steady";
import { type Catalog, nameOf } from "../api/catalog";
import { type Call, path } from "../api/client";
import type { Rollback, Units } from "../api/types";
import { placeLabel } from "../ledger/entries";
import type { Context } from "../page";
import { type Child, fill, h } from "../ui/dom";
import { number, plural } from "../ui/format";
import { controls } from "../ui/forms";
import { field, muted, notice, paragraph } from "../ui/parts";

const suggestedAgoMs = 3_600_000;

/** As a `datetime-local` input has it. */
function localTime(atMs: number): string {
  const offsetMs = new Date(atMs).getTimezoneOffset() * 60_000;
  return new Date(atMs - offsetMs).toISOString().slice(0, 19);
}

function changesAnything({ bases, restored }: Rollback): boolean {
  return bases.length + restored.length > 0;
}

function report(catalog: Catalog, plan: Rollback): Child[] {
  const units = ({ item, key, count }: Units) => [
    `${number(count)} × ${nameOf(catalog.items, key)} `,
    muted(`#${item}`),
  ];
  const list = (title: string, lines: Child[][]) =>
    lines.length > 0 &&
    h(
      "div",
      {},
      h("h3", {}, title),
      h("ul", { "aria-label": title }, ...lines.map((line) => h("li", {}, ...line))),
    );
  return [
    !changesAnything(plan) && notice("plain", "A rollback to that time would change nothing."),
    list(
      "Bases set back",
      plan.bases.map(({ key, from, to }) => [`${key}: ${number(from)} → ${number(to)}`]),
    ),
    list("Items brought back", plan.restored.map(units)),
    list("Not brought back: crafted or sold", plan.exchanged.map(units)),
    list(
      "Not brought back: they still exist",
      plan.elsewhere.map((each) => [
        ...units(each),
        each.place && " · ",
        each.place && placeLabel(catalog, each.place),
      ]),
    ),
  ];
}

/** It can be confirmed only for the time whose dry run is shown. */
export function askRollback(context: Context, name: string): void {
  const { client, monitor } = context;
  const when = h("input", {
    type: "datetime-local",
    step: 1,
    required: true,
    value: localTime(Date.now() - suggestedAgoMs),
  });
  const preview = h("div", { class: "stack preview", "aria-live": "polite" });
  const call = (dryRun: boolean): Call => ({
    method: "POST",
    route: path`characters/${name}/rollback?dry_run=${String(dryRun)}`,
    body: { to: new Date(when.value).toISOString() },
  });

  function forget(): void {
    fill(preview);
    asked.confirm.disabled = true;
  }

  async function dryRun(): Promise<void> {
    if (!when.reportValidity()) return;
    forget();
    const tried = when.value;
    await asked.step({
      request: async () => (await client.send<Rollback>(call(true))).value,
      done: (plan) => {
        if (when.value !== tried) return [];
        fill(preview, ...report(monitor.catalog, plan));
        asked.confirm.disabled = !changesAnything(plan);
        return [];
      },
    });
  }

  const asked = ask(context, {
    title: `Roll back ${name}?`,
    body: [
      paragraph(
        "This brings back its base values, and the items destroyed since then. Money stays as it is, and nothing is taken from anyone.",
      ),
      controls(field("Back to, in your time zone", when), actButton("Dry run", dryRun)),
      preview,
    ],
    verb: "Roll back",
    danger: true,
    action: () => ({
      request: call(false),
      done: ({ bases, restored }: Rollback) => [
        `Rolled back ${name}: ${plural(bases.length, "base")} and ${plural(restored.length, "item")}.`,
      ],
    }),
  });
  when.addEventListener("input", forget);
  forget();
}
