import { fileURLToPath, pathToFileURL } from 'node:url';
import { type Location, Range } from 'vscode-languageserver';
import type { Place } from '../python/source-file';

export const uriOf = (file: string): string => pathToFileURL(file).href;

/** Undefined for a document that is not a file, such as an untitled one. */
export const pathOf = (uri: string): string | undefined => (uri.startsWith('file:') ? fileURLToPath(uri) : undefined);

export const rangeOf = ({ line, column, endLine, endColumn }: Place): Range =>
  Range.create(line - 1, column - 1, endLine - 1, endColumn - 1);

export const locationOf = (place: Place): Location => ({ uri: uriOf(place.file), range: rangeOf(place) });
