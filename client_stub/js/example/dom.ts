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
