const playerName = ".player .name";
// A label gives way to those of the kinds before its own.
const byImportance = [
  playerName,
  ".player .activity",
  ":is(.npc, .resident, .creature) .name",
  ":is(.npc, .resident, .creature) .activity",
  ".fixture text",
  ".thing text",
];
const mostLabels = 200;
// A text's box has this much room above and below its letters.
const slackPx = 2;

function overlap(a: DOMRect, b: DOMRect): boolean {
  return (
    a.left < b.right && b.left < a.right && a.top + slackPx < b.bottom && b.top + slackPx < a.bottom
  );
}

interface Measured {
  element: Element;
  /** The mark that it is a part of. */
  owner: Node | null;
  box: DOMRect;
}

function measured(element: Element): Measured {
  return { element, owner: element.parentNode, box: element.getBoundingClientRect() };
}

function clashes({ owner, box }: Measured, others: Measured[]): boolean {
  return others.some((other) => other.owner !== owner && overlap(box, other.box));
}

/** Hides each label that would lie over another, or over a character. The pointer brings it back. */
export function declutter(world: SVGElement): void {
  // Of each kind, the topmost comes first.
  const all = (selector: string) => [...world.querySelectorAll(selector)].reverse();
  const labels = byImportance.flatMap(all);
  // All the measuring comes first, so that the page is laid out once.
  const bodies = all(".figure path").map(measured);
  const shown: Measured[] = [];
  for (const label of labels.slice(0, mostLabels).map(measured)) {
    // In a crowd there is always someone under a player's name.
    const mayCover = label.element.matches(playerName);
    if (!clashes(label, shown) && (mayCover || !clashes(label, bodies))) shown.push(label);
  }
  const visible = new Set(shown.map(({ element }) => element));
  for (const label of labels) label.classList.toggle("covered", !visible.has(label));

  // A click on a heap must open the one whose name is shown.
  const names = shown.filter(({ element }) => element.matches(".name"));
  const named = new Set(names.map(({ owner }) => owner));
  const namedBodies = bodies.filter(({ owner }) => named.has(owner));
  for (const body of bodies)
    body.element.classList.toggle("yielding", !named.has(body.owner) && clashes(body, namedBodies));
}
