/** Builds HTML in which every interpolated string is text. */

export class Markup {
  constructor(readonly source: string) {}
}

export type Part = Markup | string | number | false | undefined | readonly Part[];

function sourceOf(part: Part): string {
  if (part instanceof Markup) return part.source;
  if (typeof part === 'object') return part.map(sourceOf).join('');
  return part === false || part === undefined ? '' : String(part).replace(/[&<>"']/g, (c) => `&#${c.charCodeAt(0)};`);
}

/** Prettier would reflow a template whose tag is `html`, and spaces count in code. */
export const markup = (literals: TemplateStringsArray, ...parts: Part[]): Markup =>
  new Markup(literals.map((literal, i) => literal + sourceOf(parts[i])).join(''));

export const paragraphs = (texts: readonly string[]): Part => texts.map((text) => markup`<p>${text}</p>\n`);

const MOST_ROWS = 200;
const OPEN_ROWS = 12;

/** Nothing if there are no rows. A long table is folded, and a very long one loses its middle. */
export function table(
  title: string,
  headings: readonly string[],
  rows: readonly (readonly Part[])[],
  isOpen = rows.length <= OPEN_ROWS,
): Part {
  if (rows.length === 0) return undefined;
  const lines = rows.map((row) => markup`<tr>${row.map((cell) => markup`<td>${cell}</td>`)}</tr>\n`);
  const hidden = rows.length - MOST_ROWS;
  if (hidden > 0) {
    lines.splice(MOST_ROWS / 2, hidden, markup`<tr><td colspan="${headings.length}">… ${hidden} more</td></tr>\n`);
  }
  return markup`<details${isOpen && new Markup(' open')}><summary>${title} (${rows.length})</summary>
<div class="scroll"><table><tr>${headings.map((heading) => markup`<th scope="col">${heading}</th>`)}</tr>
${lines}</table></div></details>\n`;
}

/** Facts with no value are left out. */
export const facts = (entries: readonly (readonly [string, Part])[]): Markup =>
  markup`<dl>${entries.map(([name, value]) => Boolean(value) && markup`<dt>${name}</dt><dd>${value}</dd>\n`)}</dl>\n`;
