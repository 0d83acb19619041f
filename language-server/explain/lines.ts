/** Frees a log's lines of colour codes, and of whatever a terminal, launcher or CI service put before each. */
import { stripVTControlCharacters } from 'node:util';
import { plainSpaces } from '../../analyzer/formats/ir';

export interface Line {
  readonly text: string;
  /** Counts from 1. */
  readonly number: number;
  /** What the prefix told. */
  readonly rank?: number;
  /** Spelled as in MindSpore's records. */
  readonly time?: string;
}

const LONGEST_LINE = 20_000;
const LONGEST_PREFIX = 200;
const MOST_PREFIXES = 8;

/** Text that MindSpore or Python always puts at the start of a line. Whatever stands before it is a prefix. */
const ANCHOR =
  /\[[A-Z]+\] \w+\(\d*[,:]|Traceback \(most recent call last\):$|(?<!-)(?:-{52}|-{66})$|# \d+ In file |(?<=^E {1,20})[\w.]+Error: /;
/** The message of a dataset error can go on with the loader's own traceback. */
const QUOTING = /Error: |PyFunc/;
const TIME = /(\d{4})[-/](\d\d)[-/](\d\d)[T -](\d\d:\d\d:\d\d)(?:[.,](\d{3}))?/;
const RANK = /\[\d+,(\d+)\]<|(?:rank|worker)[_ -]?(\d+)|^ *(\d+): /i;

/** A pattern for the prefixes that differ from this one only in their numbers. */
function patternLike(prefix: string): string {
  const body = prefix.trimEnd();
  // Each number is matched whole, or a row of them could be divided in countless ways.
  const parts = body.split(/(\s*\d+)/).map((part, i) => (i % 2 ? '\\s*\\d+(?!\\d)' : part.replace(/[^\w\s]/g, '\\$&')));
  // An empty line may have lost the spaces after its prefix.
  return `^${parts.join('')}(?:${prefix.slice(body.length)}|\\s*$)`;
}

export function cleanLines(log: string): Line[] {
  const texts = plainSpaces(log)
    .replace(/^\uFEFF/, '')
    .split(/\r*\n|\r/)
    .map((text) => text.slice(0, LONGEST_LINE))
    .map((text) => (text.includes('\x1b') ? stripVTControlCharacters(text) : text).trimEnd());
  const sources = new Set<string>();
  for (const text of texts) {
    const at = text.search(ANCHOR);
    const prefix = at > 0 && at <= LONGEST_PREFIX && sources.size < MOST_PREFIXES ? text.slice(0, at) : '';
    if (prefix && !QUOTING.test(prefix)) sources.add(patternLike(prefix));
  }
  const patterns = [...sources].sort((a, b) => b.length - a.length).map((source) => new RegExp(source));
  return texts.map((text, i) => {
    const prefix = patterns.map((pattern) => pattern.exec(text)?.[0]).find((found) => found) ?? '';
    const rank = RANK.exec(prefix)
      ?.slice(1)
      .find((digits) => digits !== undefined);
    const [, year, month, day, clock, millis = '000'] = TIME.exec(prefix) ?? [];
    const time = year && `${year}-${month}-${day}-${clock}.${millis}`;
    return {
      text: text.slice(prefix.length),
      number: i + 1,
      time,
      rank: rank === undefined ? undefined : Number(rank),
    };
  });
}
