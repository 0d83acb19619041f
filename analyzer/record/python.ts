import path from 'node:path';

/** A file of `recorder/`. Bundles lie one folder below the package's root, and this source two. */
export function recorderFile(name: string): string {
  return path.resolve(__dirname, path.basename(__dirname) === 'dist' ? '..' : '../..', 'recorder', name);
}
