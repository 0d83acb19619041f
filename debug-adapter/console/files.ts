/** The files that commands write. */
import fs from 'node:fs';
import path from 'node:path';
import { UserError } from '../../analyzer/common/errors';
import { isWithin } from '../../analyzer/common/paths';
import type { Scope } from '../../analyzer/tensor';
import { unquoted } from './command';
import type { Context } from './context';

const REDIRECTION = />\s*("[^"]+"|'[^']+'|[^\s>='"]+)$/;
const FILE_NAME = /^["']|^\.{0,2}[\\/]|\.(txt|log|csv|out)$/;

/** Where a file with this name goes. Throws a UserError if that is inside the dump, which is only read. */
export function outputPath({ session, program }: Context, name: string): string {
  const file = path.resolve(session.target.attributes.cwd ?? path.dirname(program.run.root), name);
  const folder = fs.existsSync(path.dirname(file)) ? fs.realpathSync(path.dirname(file)) : path.dirname(file);
  if (isWithin(fs.realpathSync(program.run.root), folder)) {
    throw new UserError(`Cannot write ${file}: it would be inside the dump.`);
  }
  return file;
}

/** Splits a final `> FILE` off a command's arguments. A `>` before anything else is a comparison. */
export function splitRedirection(text: string, scope: Scope): { rest: string; name?: string } {
  const [ending = '', word = ''] = REDIRECTION.exec(text) ?? [];
  const [root = ''] = word.split('.');
  if (!FILE_NAME.test(word) || scope.names().includes(root)) return { rest: text };
  return { rest: text.slice(0, -ending.length), name: unquoted(word) };
}

export function writeLines(file: string, lines: readonly string[]): string {
  try {
    fs.writeFileSync(file, `${lines.join('\n')}\n`);
  } catch (error) {
    throw new UserError(`Cannot write ${file}: ${(error as Error).message}`);
  }
  return `Wrote the output to ${file}`;
}
