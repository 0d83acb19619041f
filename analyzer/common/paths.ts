import path from 'node:path';

/** Whether `place` is `folder` or lies under it, by their names alone. */
export function isWithin(folder: string, place: string): boolean {
  const relative = path.relative(folder, place);
  return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative);
}
