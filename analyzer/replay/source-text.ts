import fs from 'node:fs';

/** The lines of a source file as an editor shows them, which is without a byte order mark. */
export const readLines = (file: string): string[] => new TextDecoder().decode(fs.readFileSync(file)).split(/\r\n?|\n/);
