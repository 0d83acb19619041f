/** Python source as text, by Python's rule: a byte-order mark, else the coding line, else UTF-8. */
import iconv from 'iconv-lite';

/** On line 1, or on line 2 below a blank line or a comment. */
const CODING_LINE = /^(?:[ \t\f]*(?:#.*)?(?:\r\n?|\n))??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)/;
/** Python reads `utf-8-unix` and `latin-1-dos`, which Emacs writes, without their endings. */
const ENDING = /(?<=^(utf[-_]8|latin[-_]1|iso[-_]8859[-_]1))[-_].*/i;
/** The library knows these, which no Python source can be in. */
const NOT_FOR_SOURCE = /^(hex|base64|binary|utf[-_]?(16|32).*|ucs.*)$/i;
const LONGEST_HEAD = 4096;
const BYTE_ORDER_MARK = '\xef\xbb\xbf';

/** Its message is a clause, as `causeOf` gives. */
export class EncodingError extends Error {}

const codingOf = (head: string): string | undefined => CODING_LINE.exec(head)?.[1]?.replace(ENDING, '');

const isKnown = (coding: string): boolean => iconv.encodingExists(coding) && !NOT_FOR_SOURCE.test(coding);

export const splitLines = (text: string): string[] => text.split(/\r\n?|\n/);

export function decodeSource(bytes: Buffer): string {
  const head = bytes.toString('latin1', 0, LONGEST_HEAD);
  const isMarked = head.startsWith(BYTE_ORDER_MARK);
  const declared = isMarked ? undefined : codingOf(head);
  const coding = declared ?? 'UTF-8';
  if (!isKnown(coding)) throw new EncodingError(`its coding line names an unknown encoding, ${declared}`);
  const text = iconv.decode(bytes, coding);
  if (text.includes('\0'))
    throw new EncodingError('it holds null bytes, as UTF-16 does, and Python reads no such file');
  const flaw = text.indexOf('\ufffd');
  if (flaw < 0 || iconv.encode(text, coding, { addBOM: isMarked }).equals(bytes)) return text;
  const basis = isMarked
    ? 'its byte-order mark declares'
    : declared
      ? 'its coding line names'
      : 'Python reads without a coding line';
  throw new EncodingError(`line ${splitLines(text.slice(0, flaw)).length} is not ${coding} text, which ${basis}`);
}

/** The lines as `quotes` spell them. MindSpore quotes a file's bytes as they are, and its dumps and logs are read as UTF-8. */
export function asQuoted(lines: readonly string[], quotes: readonly string[]): readonly string[] {
  const coding = codingOf(lines.slice(0, 2).join('\n'));
  if (!coding || !isKnown(coding)) return lines;
  const raw = lines.map((line) => iconv.encode(line, coding).toString());
  const held = (some: readonly string[]): number => {
    const texts = new Set(some.map((line) => line.trim()));
    return quotes.filter((quote) => texts.has(quote.trim())).length;
  };
  return held(raw) > held(lines) || quotes.some((quote) => quote.includes('\ufffd')) ? raw : lines;
}
