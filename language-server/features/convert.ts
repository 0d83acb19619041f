import { fileURLToPath, pathToFileURL } from 'node:url';
import { type Location, type Position, Range } from 'vscode-languageserver';
import { displayPath, normalPath } from '../files';
import { commandLink, type PlaceWriter } from '../markdown';
import { OPEN_PLACE } from '../../protocol/language';
import type { FileSpan } from '../../analyzer/python/source-file';

export const uriOf = (file: string): string => pathToFileURL(file).href;

/** Undefined for a document that has no path on this system, such as an untitled one or another host's. */
export function pathOf(uri: string): string | undefined {
  try {
    return normalPath(fileURLToPath(uri));
  } catch {
    return undefined;
  }
}

export const rangeOf = ({ line, column, endLine, endColumn }: FileSpan): Range =>
  Range.create(line - 1, column - 1, endLine - 1, endColumn - 1);

export const locationOf = (place: FileSpan): Location => ({ uri: uriOf(place.file), range: rangeOf(place) });

const order = (a: Position, b: Position): number => a.line - b.line || a.character - b.character;

export const holds = ({ start, end }: Range, position: Position): boolean =>
  order(start, position) <= 0 && order(position, end) <= 0;

export const linkWriter =
  (base: string): PlaceWriter =>
  (file, line) =>
    commandLink(`${displayPath(file, base)}:${line}`, OPEN_PLACE, file, line);
