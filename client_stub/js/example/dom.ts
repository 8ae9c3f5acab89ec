// Text reaches the page only as text nodes, so no name or message can become markup.

export function byId<Kind extends HTMLElement>(id: string, kind: new () => Kind): Kind {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`The page has no ${kind.name} #${id}.`);
  return found;
}

export function setText(id: string, text: string): void {
  const target = byId(id, HTMLElement);
  if (target.textContent !== text) target.textContent = text;
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A content key, for people: "sit_ground" becomes "sit ground". */
export function spaced(key: string): string {
  return key.replaceAll("_", " ");
}

export function capitalised(key: string): string {
  return spaced(key).replace(/^./u, (letter) => letter.toUpperCase());
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

type Child = Node | string;

export function div(className: string, ...children: Child[]): HTMLElement {
  return element("div", { className }, ...children);
}

export function button(label: Child, onclick: () => unknown, className = ""): HTMLButtonElement {
  return element("button", { type: "button", className, onclick }, label);
}

/**
 * Makes `parent` show `children`, but keeps each element that is already in its place. So a panel can
 * be rebuilt whenever anything changes, and still lose no click, focus or half-typed text.
 */
export function show(parent: Element, children: Node[]): void {
  for (const [index, child] of children.entries()) {
    const old = parent.childNodes[index];
    if (!old) parent.append(child);
    else if (
      old instanceof HTMLElement &&
      child instanceof HTMLElement &&
      old.tagName === child.tagName
    ) {
      update(old, child);
    } else if (!old.isEqualNode(child)) old.replaceWith(child);
  }
  while (parent.childNodes.length > children.length) parent.lastChild?.remove();
}

function update(old: HTMLElement, fresh: HTMLElement): void {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (value === null) old.removeAttribute(name);
    else if (value !== old.getAttribute(name)) old.setAttribute(name, value);
  }
  old.onclick = fresh.onclick;
  old.onsubmit = fresh.onsubmit;
  show(old, [...fresh.childNodes]);
}
