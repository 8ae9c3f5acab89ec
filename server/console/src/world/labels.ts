// A label gives way to those of the kinds before its own.
const byImportance = [
  ".player .name",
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

/** Hides each label that would lie over another, or over a character. The pointer brings it back. */
export function declutter(world: SVGElement): void {
  const labels = byImportance.flatMap((selector) => [...world.querySelectorAll(selector)]);
  const bodies = [...world.querySelectorAll(".figure path")].slice(0, mostLabels);
  // All the measuring comes first, so that the page is laid out once.
  const taken = bodies.map((body) => ({ element: body, box: body.getBoundingClientRect() }));
  const boxes = labels.slice(0, mostLabels).map((label) => label.getBoundingClientRect());
  labels.forEach((element, index) => {
    const box = boxes[index];
    const fits =
      box &&
      !taken.some(
        (other) => other.element.parentNode !== element.parentNode && overlap(box, other.box),
      );
    element.classList.toggle("covered", !fits);
    if (fits) taken.push({ element, box });
  });
}
