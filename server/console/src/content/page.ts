import { asFailure } from "../api/client";
import type { Diagnostic, Reload } from "../api/types";
import type { Context, Page } from "../page";
import { type Child, fill, h, setText } from "../ui/dom";
import { plural } from "../ui/format";
import { characterLink } from "../ui/links";
import { button, card, failureNotice, heading, muted, notice, row, table } from "../ui/parts";

function diagnostics(title: string, list: Diagnostic[] = []): Child {
  const rows = list.map(({ file, line, message }) =>
    row(h("code", {}, `${file}:${line}`), message),
  );
  return rows.length > 0 && card(title, table(title, ["Where", "What"], rows));
}

function affected({ affected: characters, affected_zones: zones }: Reload): Child[] {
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

export function contentPage({ client, monitor, signal }: Context): Page {
  const inForce = h("p", { class: "lead" });
  const outcome = h("div", { role: "status" });
  const findings = h("div", { class: "stack" });
  let busy = false;

  monitor.watch(signal, () => {
    const { hash, items, effects, zones } = monitor.catalog;
    const counts = [
      plural(items.length, "item"),
      plural(effects.length, "effect"),
      plural(zones.length, "zone"),
    ];
    setText(inForce, `${hash}: ${counts.join(", ")}`);
  });

  async function reload(dryRun: boolean): Promise<void> {
    if (busy) return;
    busy = true;
    fill(outcome, notice("plain", "Reading the content…"));
    fill(findings);
    try {
      const report = await client.post<Reload>(`content/reload?dry_run=${String(dryRun)}`, {});
      await monitor.refresh();
      fill(outcome, notice("good", verdict(report)));
      fill(findings, ...affected(report), diagnostics("Warnings", report.warnings));
    } catch (thrown) {
      const failure = asFailure(thrown);
      fill(outcome, failureNotice(failure));
      fill(findings, diagnostics("Errors", failure.body.errors));
    }
    busy = false;
  }

  const help = muted(
    "Both read the server's content folder again. A dry run only reports. A reload switches " +
      "between two ticks, with players online; invalid content leaves the old in force.",
  );
  const buttons = h(
    "div",
    { class: "run" },
    button("Dry run", () => reload(true), { class: "primary" }),
    button("Reload", () => reload(false)),
  );
  const panel = card("In force", h("div", { class: "stack" }, inForce, help, buttons));
  const element = h("div", { class: "stack" }, heading("Content"), panel, outcome, findings);
  return { title: "Content", element };
}
