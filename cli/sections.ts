/** The parts of a short report. */
import path from 'node:path';
import { isWithin } from '../analyzer/common/paths';

/** A report shows this many entries of a list. */
export const SHOWN = 5;

export function placeText(file: string, line: number | undefined): string {
  return `${isWithin('.', file) ? path.relative('.', file) : file}:${line}`;
}

/** The first rows under a title, and the last `tail` of them. */
export function section(title: string, rows: readonly string[], tail = 0): string[] {
  const hidden = rows.length - SHOWN - tail;
  const shown = hidden > 1 ? rows.toSpliced(SHOWN, hidden, `… ${hidden} more`) : rows;
  return rows.length > 0 ? ['', `${title}:`, ...shown.map((row) => `  ${row}`)] : [];
}
