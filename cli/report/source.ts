/** Places and excerpts of the user's source. */
import path from 'node:path';
import type { Program } from '../../analyzer/source';
import { markup, type Part } from './markup';

const CONTEXT = 4;

interface SourceLine {
  readonly file?: string;
  readonly line?: number;
  /** False when only a recorded stack supports the line. */
  readonly certain?: boolean;
}

export const placeText = ({ file, line, certain = true }: SourceLine): string =>
  file ? `${path.basename(file)}:${line}${certain ? '' : '?'}` : '';

const linesOf = (program: Program, { file }: SourceLine): readonly string[] => (file ? program.linesOf(file) : []);

export function codeAt(program: Program, place: SourceLine): Part {
  const text = linesOf(program, place)[(place.line ?? 0) - 1];
  return text && markup`<code>${text.trim()}</code>`;
}

export function excerpt(program: Program, place: SourceLine, label = ''): Part {
  const [lines, { line = 0 }] = [linesOf(program, place), place];
  if (lines[line - 1] === undefined) return undefined;
  const first = Math.max(1, line - CONTEXT);
  const rows = lines.slice(first - 1, line + CONTEXT).map((text, i) => {
    const row = `${String(first + i).padStart(4)}  ${text}`;
    return first + i === line ? markup`<mark>${row}</mark>` : markup`<span>${row}</span>`;
  });
  return markup`<figure><figcaption>${label}${place.file}</figcaption><pre>${rows}</pre></figure>\n`;
}
