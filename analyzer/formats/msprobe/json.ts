/** JSON as Python writes it, with bare NaN and Infinity, and as a crash leaves it. */
import { readWhole } from '../../common/read-file';
import type { ProblemLog } from '../common/problem-log';

const DEEPEST = 64;
const QUOTE = '"';

export type Fields = Readonly<Record<string, unknown>>;

export const fieldsOf = (value: unknown): Fields => (value instanceof Object ? (value as Fields) : {});

/** The text with its non-finite numbers quoted, as far as the last whole entry of an object `depth` levels deep. */
function repair(text: string, depth: number): { json: string; isCut: boolean } {
  const parts: string[] = [];
  const tokens = /["[\]{}]|NaN|-?Infinity/g;
  const ends = /\\.|"/gs;
  let [level, copied, whole] = [0, 0, { parts: 0, end: 0, copied: 0 }];
  for (let match; (match = tokens.exec(text));) {
    const [token] = match;
    if (token === QUOTE) {
      ends.lastIndex = tokens.lastIndex;
      let end;
      do end = ends.exec(text);
      while (end && end[0] !== QUOTE);
      if (!end) break;
      tokens.lastIndex = ends.lastIndex;
    } else if (token.length > 1) {
      parts.push(text.slice(copied, match.index), `"${token}"`);
      copied = tokens.lastIndex;
    } else {
      level += '[{'.includes(token) ? 1 : -1;
      if (level > DEEPEST) throw new Error(`it is nested more than ${DEEPEST} deep`);
      if (level === 0) return { json: parts.join('') + text.slice(copied), isCut: false };
      if (level === depth) whole = { parts: parts.length, end: tokens.lastIndex, copied };
    }
  }
  const kept = parts.slice(0, whole.parts).join('') + text.slice(whole.copied, whole.end);
  return { json: kept ? kept + '}'.repeat(depth) : '{}', isCut: true };
}

/** Of a file that is cut off, it keeps the whole entries `depth` levels deep. Non-finite numbers come as their names. */
export function readJson(file: string, depth: number, log: ProblemLog): Fields {
  return fieldsOf(
    log.attempt(file, (): unknown => {
      const { json, isCut } = repair(new TextDecoder().decode(readWhole(file)), depth);
      if (isCut) log.report(file, 'it is unfinished, as after a crash; its whole entries are used');
      return JSON.parse(json);
    }),
  );
}
