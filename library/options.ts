import { UserError } from '../analyzer/common/errors';

/** Plain JavaScript has no compiler to catch a misspelt option, which would otherwise be ignored in silence. */
export function requireKnown(owner: string, options: unknown, known: readonly string[]): void {
  if (typeof options !== 'object' || options === null) {
    throw new UserError(`${owner} takes its options as an object, with the keys ${known.join(', ')}.`);
  }
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown !== undefined)
    throw new UserError(`${owner} has no option ${unknown}. It has: ${known.join(', ') || 'none'}.`);
}
