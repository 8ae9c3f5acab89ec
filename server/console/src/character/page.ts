import { ledgerNote, type Transact, transaction } from "../act/transaction";
import { asFailure, type Client, path } from "../api/client";
import type { Character, Details, Listed, Summary } from "../api/types";
import { liveView } from "../live/poll";
import { redrawn } from "../live/redraw";
import type { Context, Page } from "../page";
import { h, setText } from "../ui/dom";
import { heading, muted, titleBar } from "../ui/parts";
import { actions } from "./actions";
import { findDeleted, tombstone } from "./deleted";
import { overview } from "./header";
import { itemOffers, noOffers } from "./item_offers";
import { manageButtons } from "./manage";
import { sheetTabs, type View } from "./sheet";

type Found = { character: Character; details: Details } | { deleted: Listed };

function isStored({ resident, creature }: Character): boolean {
  return !resident && !creature;
}

async function find(client: Client, name: string): Promise<Found> {
  try {
    const [character, details] = await Promise.all([
      client.get<Character>(path`characters/${name}`),
      client.get<Details>(path`characters/${name}/details?explain=true`),
    ]);
    return { character, details };
  } catch (thrown) {
    const deleted = asFailure(thrown).status === 404 && (await findDeleted(client, name));
    if (deleted) return { deleted };
    throw thrown;
  }
}

function characterView(context: Context, first: Character, firstTab: string): View {
  const { may, monitor, runner } = context;
  const note = ledgerNote();
  const transact: Transact = (op, tell) => runner.run(transaction(note, op, tell, first.name));
  const forms =
    isStored(first) && may("transact") ? actions(context, first, note, transact) : undefined;
  const offers = forms ? itemOffers(context, first.name, transact) : noOffers(isStored(first));
  const whyNoActions = first.creature
    ? "A creature belongs to the game's scripts, and takes no actions here."
    : "A resident follows its routine in the content, and takes no actions.";
  const summary = h("section", { class: "card stack", "aria-label": "Overview" });
  const showSummary = redrawn(
    summary,
    (character: Character) => [
      ...overview(monitor.catalog, character),
      !isStored(first) && muted(whyNoActions),
    ],
    monitor,
  );
  const sheet = sheetTabs(context, first.handle ?? first.name, firstTab, offers);
  const element = h(
    "div",
    { class: "character" },
    h("div", { class: "stack" }, summary, sheet.element),
    forms && h("aside", {}, forms.element),
  );
  const show = (character: Character, details: Details) => {
    showSummary(character);
    forms?.offer(monitor.catalog, details.attributes);
    sheet.show(character, details);
  };
  return { element, show };
}

export function characterPage(context: Context, name: string, firstTab: string): Page {
  const title = heading(name);
  const buttons = h("div", { class: "run", tabindex: -1 });
  const grave = h("section", { class: "card stack", "aria-label": "Deleted", tabindex: -1 });
  const body = h("div", {}, grave);
  const showButtons = redrawn(buttons, (whose: Pick<Summary, "name" | "account"> | null) =>
    whose ? manageButtons(context, whose) : [],
  );
  const showGrave = redrawn(grave, (deleted: Listed) => tombstone(context, deleted));
  let view: View | undefined;

  function show(found: Found): void {
    grave.hidden = !("deleted" in found);
    if (view) view.element.hidden = !grave.hidden;
    if ("deleted" in found) {
      showButtons(null);
      return showGrave(found.deleted);
    }
    const { character, details } = found;
    view ??= characterView(context, character, firstTab);
    if (!view.element.parentNode) body.append(view.element);
    view.show(character, details);
    setText(title, character.name);
    showButtons(isStored(character) ? { name: character.name, account: character.account } : null);
  }

  const live = liveView(context, body, {
    load: () => find(context.client, name),
    show,
    refused: () => showButtons(null),
  });
  return {
    title: name,
    element: h("div", { class: "stack" }, titleBar(title, buttons), live.element),
  };
}
