/** Runs in the page. Lists what is cut off at the side, and the words that are broken in two. */
export function flaws() {
  const found = [];
  const root = document.querySelector("dialog") ?? document.body;
  const width = document.documentElement.clientWidth;
  if (document.documentElement.scrollWidth > width) found.push("The page scrolls sideways.");
  for (const element of root.querySelectorAll("a, button, input, select, textarea, td")) {
    if (!element.checkVisibility() || element.closest(".map, .skip")) continue;
    const box = element.getBoundingClientRect();
    const frame = (
      element.closest(".field, .card, dialog") ?? document.body
    ).getBoundingClientRect();
    const outside = box.left < Math.max(frame.left, 0) || box.right > Math.min(frame.right, width);
    const clipped = element.matches("button") && element.scrollWidth > element.clientWidth;
    if (outside || clipped) found.push(`Cut off: ${element.outerHTML.slice(0, 100)}`);
  }
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let text; (text = texts.nextNode());) {
    if (text.parentElement.closest(".map, .unseen, .skip")) continue;
    // Not ids and hashes, which may be wider than the screen.
    for (const { 0: word, index } of text.data.matchAll(/\b[A-Za-z]{2,20}\b/g)) {
      const range = document.createRange();
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      if (new Set([...range.getClientRects()].map(({ top }) => top)).size > 1)
        found.push(`Broken: ${word}`);
    }
  }
  return found;
}
