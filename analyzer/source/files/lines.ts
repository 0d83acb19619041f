/** Reads and compares lines of Python. */
import { readFileSync } from 'node:fs';
import { diffArrays } from 'diff';
import { groupBy } from '../../common/collections';
import { decodeSource, splitLines } from '../../python/encoding';

/** The text that lines had at the time of the run, by line number. */
export type RecordedLines = ReadonlyMap<number, string>;

/** The indexes of an item in two lists. */
export type Pair = readonly [before: number, after: number];

const STRING_OR_COMMENT = /"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|(#.*)/gs;

export const readLines = (path: string): string[] => splitLines(decodeSource(readFileSync(path)));

/** A line without its comment and its trailing spaces. */
export const codeOf = (line: string): string =>
  (line.includes('#') ? line.replace(STRING_OR_COMMENT, (all, comment) => (comment ? '' : all)) : line).trimEnd();

/** Gives what counts of a line when it is compared with `quotes`. Indentation matters to Python, where they have kept it. */
export const comparable = (quotes: readonly string[]): ((line: string) => string) =>
  quotes.some((quote) => /^\s/.test(quote)) ? codeOf : (line) => codeOf(line).trimStart();

/** The texts that stand exactly once in each list. */
export function uniqueInBoth(before: readonly string[], after: readonly string[]): Set<string> {
  const [old, now] = [groupBy(before, (text) => text), groupBy(after, (text) => text)];
  return new Set(before.filter((text) => old.get(text)?.length === 1 && now.get(text)?.length === 1));
}

/** Pairs as many of those texts as have kept their order. Unlike equal lines, they cannot be taken for one another. */
export function pairUnique(before: readonly string[], after: readonly string[]): Pair[] {
  const unique = uniqueInBoth(before, after);
  const among = (texts: readonly string[]): string[] => texts.filter((text) => unique.has(text));
  const [old, now] = [before, after].map((texts) => new Map(texts.map((text, index) => [text, index])));
  return diffArrays(among(before), among(after))
    .flatMap(({ added, removed, value }) => (added || removed ? [] : value))
    .map((text) => [old!.get(text)!, now!.get(text)!]);
}
