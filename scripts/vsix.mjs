import fs from 'node:fs';
import path from 'node:path';

/** Packages what is already built in dist/ as a .vsix file. */
export async function writeVsix(file) {
  // The caller may have installed vsce only a moment ago.
  const { createVSIX } = await import('@vscode/vsce');
  const cwd = path.join(import.meta.dirname, '..');
  const { repository } = JSON.parse(fs.readFileSync(path.join(cwd, 'package.json'), 'utf8'));
  await createVSIX({
    cwd,
    packagePath: path.resolve(file),
    dependencies: false,
    allowMissingRepository: true,
    rewriteRelativeLinks: repository !== undefined,
  });
}
