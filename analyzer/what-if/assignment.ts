/** The text of a what-if assignment. */
import { UserError } from '../common/errors';
import { parseExpression } from '../tensor';
import type { Node } from '../tensor/expression/syntax';

export interface AssignmentText {
  readonly target: string;
  readonly value: string;
  /** What to call the target, where that differs from the expression that reaches it. */
  readonly label?: string;
}

const SYMBOL = /`[^`]*`|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[<>=!]=|(\*\*|\/\/|[-+*/%@])?=|[()[\]{}]/g;

/** Splits `h[0] = 1` or `h *= 2` into what is set and its new value. Undefined for any other text. */
export function splitAssignment(text: string): AssignmentText | undefined {
  let depth = 0;
  for (const { 0: symbol, 1: operator, index } of text.matchAll(SYMBOL)) {
    if (/^[([{]$/.test(symbol)) depth++;
    else if (/^[)\]}]$/.test(symbol)) depth--;
    else if (depth === 0 && (operator || symbol === '=')) {
      const [target, value] = [text.slice(0, index).trim(), text.slice(index + symbol.length).trim()];
      if (!target || !value) throw new UserError('An assignment needs both sides, as in h = h * 2.');
      return { target, value: operator ? `${target} ${operator} (${value})` : value };
    }
  }
  return undefined;
}

const BARE_FILE = /^(['"]?)([^'"()]+\.npy)\1$/i;

/** The name of a .npy file, with or without quotes, is short for loading it. */
export function parseValue(text: string): Node {
  const file = BARE_FILE.exec(text.trim())?.[2];
  return parseExpression(file === undefined ? text.trim() : `load(${JSON.stringify(file)})`).root;
}
