import { actButton } from "../act/steady";
import type { Call } from "../api/client";
import type { Diagnostic, Reload } from "../api/types";
import type { Context, Page } from "../page";
import { type Child, fill, h, setText } from "../ui/dom";
import { plural } from "../ui/format";
import { characterLink } from "../ui/links";
import { card, heading, muted, row, table, time } from "../ui/parts";

function diagnostics(title: string, list: Diagnostic[] = []): Child {
  const rows = list.map(({ file, line, message }) =>
    row(h("code", {}, `${file}:${line}`), message),
  );
  return rows.length > 0 && card(title, table(title, ["Where", "What"], rows));
}

function affected({ affected: characters, affected_zones: zones = [] }: Reload): Child[] {
  const line = (who: Child, changes: { message: string }[]) =>
    row(who, h("div", {}, ...changes.map(({ message }) => h("div", {}, message))));
  const listed = (noun: string, rows: HTMLElement[]) => {
    const title = `${noun}s affected`;
    return rows.length > 0 && card(title, table(title, [noun, "Change"], rows));
  };
  return [
    listed(
      "Character",
      characters.map(({ name, changes }) => line(characterLink(name), changes)),
    ),
    listed(
      "Zone",
      zones.map(({ key, changes }) => line(key, changes)),
    ),
  ];
}

function verdict({ changed, dry_run, hash, affected, complete }: Reload): string {
  if (!changed) return "The content is valid, and the same as what is in force.";
  const count = (complete ? "" : "at least ") + plural(affected.length, "character");
  return dry_run
    ? `The content is valid, and would affect ${count}. Nothing has changed yet.`
    : `Content ${hash} is in force, and affected ${count}.`;
}

function inForce({ monitor, signal }: Context): HTMLElement {
  const element = h("p", { class: "lead" });
  monitor.watch(signal, () => {
    const { hash, items, effects, zones } = monitor.catalog;
    const counts = [
      plural(items.length, "item"),
      plural(effects.length, "effect"),
      plural(zones.length, "zone"),
    ];
    setText(element, `${hash}: ${counts.join(", ")}`);
  });
  return element;
}

export function contentPage(context: Context): Page {
  const { client, runner, may } = context;
  const findings = h("div", { class: "stack" });
  // A report is of one moment, unlike the rest of the console.
  const showFindings = (what: string, ...cards: Child[]) =>
    fill(
      findings,
      cards.some(Boolean) && muted(`Found by the ${what} of `, time(new Date().toISOString())),
      ...cards,
    );

  function reload(dryRun: boolean): Promise<boolean> {
    const what = dryRun ? "dry run" : "reload";
    const call: Call = {
      method: "POST",
      route: `content/reload?dry_run=${String(dryRun)}`,
      slow: true,
    };
    fill(findings);
    return runner.run<Reload>({
      request: dryRun ? async () => (await client.send<Reload>(call)).value : call,
      done: (report) => {
        showFindings(what, ...affected(report), diagnostics("Warnings", report.warnings));
        return [verdict(report)];
      },
      explain: ({ body }) => {
        showFindings(what, diagnostics("Errors", body.errors));
        return body.message;
      },
    });
  }

  const help = muted(
    "Both read the server's content folder again. A dry run only reports. A reload switches " +
      "between two ticks, with players online; invalid content leaves the old in force.",
  );
  const buttons = h(
    "div",
    { class: "run" },
    actButton("Dry run", () => reload(true), { class: "primary" }),
    actButton("Reload", () => reload(false)),
  );
  const parts = [may("read") && inForce(context), ...(may("content") ? [help, buttons] : [])];
  const panel = card("In force", h("div", { class: "stack" }, ...parts));
  return {
    title: "Content",
    element: h("div", { class: "stack" }, heading("Content"), panel, findings),
  };
}
