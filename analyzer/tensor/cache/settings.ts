/** Where the statistics cache lies, and how large it may grow. */
import os from 'node:os';
import path from 'node:path';
import { UserError } from '../../common/errors';

export interface CacheSettings {
  readonly folder: string;
  readonly limitBytes: number;
}

const DEFAULT_MEGABYTES = 256;

function userCacheFolder(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  if (XDG_CACHE_HOME) return XDG_CACHE_HOME;
  if (process.platform === 'win32' && LOCALAPPDATA) return LOCALAPPDATA;
  return path.join(os.homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache');
}

/** Undefined when the cache is off. */
export function cacheSettings(): CacheSettings | undefined {
  const { GRAPHSTEP_CACHE: folder, GRAPHSTEP_CACHE_MB: size } = process.env;
  if (folder === 'off') return undefined;
  const megabytes = Number(size || DEFAULT_MEGABYTES);
  if (!(megabytes >= 0)) throw new UserError(`GRAPHSTEP_CACHE_MB is ${size}. Give a number of megabytes.`);
  if (megabytes === 0) return undefined;
  return { folder: path.resolve(folder || path.join(userCacheFolder(), 'graphstep')), limitBytes: megabytes * 1e6 };
}
