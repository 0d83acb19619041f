/** Builds elements. Strings always become text nodes, so nothing from a dump is ever parsed as markup. */
import { plural } from '../analyzer/common/text';

export type Child = Node | string | false | undefined;
type Attributes = Readonly<Record<string, string | number | boolean | undefined>>;

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

export function fill<Target extends Element>(element: Target, attributes: Attributes, children: Child[]): Target {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/** A button that looks like a link. */
export function linkButton(text: string, title: string, onClick: () => void): HTMLButtonElement {
  const button = html('button', { class: 'link', title }, text);
  button.addEventListener('click', onClick);
  return button;
}

export const count = (number: number, noun: string): string => `${number.toLocaleString('en')} ${plural(number, noun)}`;
