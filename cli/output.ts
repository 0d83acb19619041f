/** Writing to the terminal. */
import { formatNumber } from '../analyzer/tensor/format';

/** Names in a dump are untrusted, and a control character in one could drive the terminal. */
const printable = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, '\uFFFD');

export const print = (text: string): void => console.log(printable(text));

export const warn = (text: string): void => console.error(printable(text));

/** JSON has no NaN or infinity, so they are written as the strings `nan`, `inf` and `-inf`. */
export function printJson(data: unknown): void {
  const finite = (_key: string, value: unknown) =>
    typeof value === 'number' && !Number.isFinite(value) ? formatNumber(value) : value;
  console.log(JSON.stringify(data, finite, 2));
}
