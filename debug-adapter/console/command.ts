/** What a console command is, and how its line is read. */
import { UserError } from '../../analyzer/common/errors';
import type { Context } from './context';

export interface Flag {
  /** The short spelling and then the long one, with their dashes. */
  readonly names: readonly [string, string];
  /** What the flag takes. An `EXPR` runs on to the next flag, so it needs no quotes. */
  readonly takes?: 'N' | 'REGEX' | 'EXPR' | 'KEY' | 'PATH' | 'RANGES';
  readonly help: string;
}

export interface Command {
  /** The full name, and then the short ones. */
  readonly names: readonly [string, ...string[]];
  /** Such as `TENSOR`, or `[COMMAND]` where it may be left out. It may hold spaces. */
  readonly operand?: string;
  readonly help: string;
  readonly flags?: readonly Flag[];
  run(context: Context, args: Arguments): string[] | Promise<string[]>;
}

export const flag = (names: string, takes: Flag['takes'], help: string): Flag => ({
  names: names.split(' ') as [string, string],
  takes,
  help,
});

/** Words are split at spaces outside quotes and backticks. */
const WORD = /(?:'[^']*'|"[^"]*"|`[^`]*`|\S)+/g;

export const unquoted = (text: string): string => /^'([^']*)'$|^"([^"]*)"$/.exec(text)?.slice(1).join('') ?? text;

/** A command's flags, which are asked for by their short spelling, and its operand. */
export class Arguments {
  readonly operand: string;
  private readonly values = new Map<string, string>();

  constructor({ names: [name], flags = [], operand }: Command, text: string) {
    const words: string[] = text.match(WORD) ?? [];
    const flagOf = (word: string) => flags.find(({ names }) => names.includes(word.split('=')[0]!));
    const misuse = (cause: string) => new UserError(`${name}: ${cause}. See: help ${name}`);
    const rest = [];
    for (let word; (word = words.shift()) !== undefined;) {
      const found = flagOf(word);
      if (!found) {
        // A minus sign may begin a term of an expression.
        if (/^--?[a-z]/i.test(word) && !operand?.includes('EXPR')) throw misuse(`there is no flag ${word}`);
        rest.push(word);
        continue;
      }
      if (word.includes('=')) words.unshift(word.slice(word.indexOf('=') + 1));
      const value = found.takes ? words.splice(0, 1) : [];
      if (found.takes && !value[0]) throw misuse(`${found.names[0]} needs ${found.takes}`);
      const runsOn = () => found.takes === 'EXPR' || (found.takes === 'RANGES' && /^\[.*[^\]]$/.test(value.join(' ')));
      while (words[0] !== undefined && !flagOf(words[0]) && runsOn()) value.push(words.shift()!);
      this.values.set(found.names[0], unquoted(value.join(' ')));
    }
    this.operand = rest.join(' ');
    if (!operand && this.operand) throw misuse(`it does not take "${this.operand}"`);
    if (operand && !operand.startsWith('[') && !this.operand) throw misuse(`give ${operand}`);
  }

  has(name: string): boolean {
    return this.values.has(name);
  }

  text(name: string): string | undefined {
    return this.values.get(name);
  }

  number(name: string): number | undefined {
    const text = this.text(name);
    return text === undefined ? undefined : wholeNumber(text, name);
  }

  /** As in tfdbg, a pattern has to match at the start of a name. */
  pattern(name: string): RegExp | undefined {
    const text = this.text(name);
    try {
      return text === undefined ? undefined : new RegExp(`^(?:${text})`);
    } catch {
      throw new UserError(`${name} needs a regular expression, and ${text} is none.`);
    }
  }
}

export function wholeNumber(text: string, what: string): number {
  if (!/^\d+$/.test(text)) throw new UserError(`${what} needs a whole number, not ${text}.`);
  return Number(text);
}
