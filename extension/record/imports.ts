import path from 'node:path';

/** Whether `file` is the script, or lies in a module or package that the script's `code` imports. */
export function isCodeOf(script: string, code: string, file: string): boolean {
  const imported = [...code.matchAll(/^\s*(?:from|import)\s+\.*([\p{L}\d_]+)/gmu)].map(([, name]) => name);
  const names = path.relative(path.dirname(script), file).replace(/\.py$/, '').split(path.sep);
  return file === script || imported.includes(names.find((name) => name !== '..'));
}
