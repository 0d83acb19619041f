/** Finds the lines that a dump quotes in a file that may have been edited since. */
import { groupBy } from '../../common/collections';
import { pairUnique } from './lines';

export interface Quote {
  /** The line's number in the run. */
  readonly line: number;
  readonly text: string;
}

export interface Found {
  readonly line: number;
  /** The line's number in the file. */
  readonly row: number;
}

export const TOP: Found = { line: 0, row: 0 };

export const shiftOf = ({ line, row }: Found): number => row - line;

/** The quotes, which ascend, that can be told from all other lines. `areTogether` says whether one function has two rows. */
export function findQuotes(
  all: readonly Quote[],
  texts: readonly string[],
  areTogether: (a: number, b: number) => boolean,
): Found[] {
  /** A line that has moved unlike those around it may be the unquoted twin of one that was edited. */
  function isPlausible(found: Found, above: Found, below?: Found): boolean {
    const step = shiftOf(found) - shiftOf(above);
    return below ? step * (shiftOf(below) - shiftOf(found)) >= 0 : step === 0 || areTogether(above.row, found.row);
  }

  /** Equal lines are told apart by how far the lines around them have moved, and only if that works for all of them. */
  function byShift(quotes: readonly Quote[], above: Found, below?: Found): Found[] {
    const shifts = [above, below ?? above].map(shiftOf);
    const rowOf = ({ line, text }: Quote): number | undefined => {
      const first = Math.max(line + Math.min(...shifts), above.row + 1);
      const last = Math.min(line + Math.max(...shifts), (below?.row ?? Infinity) - 1);
      const near = texts.slice(first - 1, Math.max(last, 0));
      const index = near.indexOf(text);
      return index >= 0 && index === near.lastIndexOf(text) ? first + index : undefined;
    };
    const ascend = (some: readonly Found[]): boolean => some.every(({ row }, i) => row > (some[i - 1]?.row ?? 0));
    const found = [...groupBy(quotes, ({ text }) => text).values()]
      .map((equal) => equal.map((quote) => ({ line: quote.line, row: rowOf(quote) ?? 0 })))
      .filter(ascend)
      .flat()
      .sort((a, b) => a.line - b.line);
    return ascend(found) ? found : [];
  }

  function search(quotes: readonly Quote[], above: Found, below?: Found): Found[] {
    const shift = shiftOf(above);
    if (shiftOf(below ?? above) === shift && quotes.every(({ line, text }) => texts[line + shift - 1] === text))
      return quotes.map(({ line }) => ({ line, row: line + shift }));
    const anchors = pairUnique(
      quotes.map(({ text }) => text),
      texts.slice(above.row, below && below.row - 1),
    )
      .map(([index, offset]) => ({ index, line: quotes[index]!.line, row: above.row + offset + 1 }))
      .filter((found, i, others) => isPlausible(found, others[i - 1] ?? above, others[i + 1] ?? below));
    if (anchors.length === 0) return byShift(quotes, above, below);
    return [...anchors, undefined].flatMap((next, i) => {
      const between = quotes.slice((anchors[i - 1]?.index ?? -1) + 1, next?.index);
      return [...search(between, anchors[i - 1] ?? above, next ?? below), ...(next ? [next] : [])];
    });
  }

  return search(all, TOP);
}
