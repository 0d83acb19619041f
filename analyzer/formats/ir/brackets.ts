/** Cutting text at the places that lie outside all brackets and quotes. */

/** Calls `visit` with the position of each such character, a closing bracket included, until it returns true. */
function scan(text: string, angles: boolean, visit: (at: number) => boolean | void): void {
  const [opening, closing] = angles ? ['([{<', ')]}>'] : ['([{', ')]}'];
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text[at]!;
    if (closing.includes(char) && text[at - 1] !== '-') depth = Math.max(0, depth - 1);
    if (depth === 0 && visit(at)) return;
    if (opening.includes(char)) depth++;
    else if (char === '"') at = Math.max(at, text.indexOf('"', at + 1));
  }
}

/** Splits at commas. With `angles`, as in types, `<` and `>` are brackets too. */
export function splitList(text: string, angles = false): string[] {
  const cuts = [-1];
  scan(text, angles, (at) => void (text[at] === ',' && cuts.push(at)));
  return cuts.map((cut, i) => text.slice(cut + 1, cuts[i + 1]).trim()).filter((item) => item !== '');
}

/** What stands before, inside and after the first pair of these brackets. A pair that is not closed runs to the end. */
export function aroundPair(text: string, pair: '()' | '[]' | '{}'): [string, string, string] {
  let [open, close] = [text.length, text.length];
  scan(text, false, (at) => {
    // `$(…)` is a name.
    if (open === text.length && text[at] === pair[0] && text[at - 1] !== '$') open = at;
    else if (at > open) close = at;
    return close < text.length;
  });
  return [text.slice(0, open), text.slice(open + 1, close), text.slice(close + 1)];
}
