import { UserError } from '../../common/errors';

export interface Token {
  readonly type: 'number' | 'string' | 'name' | 'symbol' | 'end';
  readonly text: string;
  readonly start: number;
}

export const NAME = String.raw`[\p{XID_Start}_]\p{XID_Continue}*`;
const DIGITS = String.raw`\d(?:_?\d)*`;

const PATTERNS = {
  number: String.raw`0[xX](?:_?[\da-fA-F])+|0[bB](?:_?[01])+|0[oO](?:_?[0-7])+|(?:${DIGITS}(?:\.(?:${DIGITS})?)?|\.${DIGITS})(?:[eE][+-]?${DIGITS})?`,
  string: String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`,
  name: NAME,
  symbol: String.raw`\.\.\.|\*\*|//|[<>=!]=|&&|\|\||[-+*/%&|^~<>=()[\]{},.:@!]`,
};

const TYPES = Object.keys(PATTERNS) as (keyof typeof PATTERNS)[];
const TOKEN = new RegExp(`\\s+|#.*|${TYPES.map((type) => `(?<${type}>${PATTERNS[type]})`).join('|')}`, 'uy');

/** `position` counts from 0, and the message's column from 1. */
export const syntaxError = (position: number, cause: string): UserError =>
  new UserError(`Syntax error at column ${position + 1}: ${cause}.`);

export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  for (let start = 0; start < text.length; start = TOKEN.lastIndex) {
    TOKEN.lastIndex = start;
    const match = TOKEN.exec(text);
    if (!match) {
      const character = String.fromCodePoint(text.codePointAt(start)!);
      throw syntaxError(start, `'"`.includes(character) ? 'the string is not closed' : `unexpected '${character}'`);
    }
    const type = TYPES.find((name) => match.groups![name] !== undefined);
    if (type) tokens.push({ type, text: match[0], start });
  }
  return [...tokens, { type: 'end', text: '', start: text.length }];
}
