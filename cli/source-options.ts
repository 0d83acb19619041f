import fs from 'node:fs';
import path from 'node:path';
import { UserError } from '../analyzer/common/errors';
import type { SourceOptions } from '../analyzer/source';

export function sourceOptions(sourceRoot: string | undefined): SourceOptions {
  if (sourceRoot && !fs.existsSync(sourceRoot)) throw new UserError(`The source root ${sourceRoot} does not exist.`);
  return { sourceRoot: sourceRoot ? path.resolve(sourceRoot) : undefined };
}
