import path from 'node:path';

/** Packages what is already built in dist/ as a .vsix file. */
export async function writeVsix(file) {
  // The caller may have installed vsce only a moment ago.
  const { createVSIX } = await import('@vscode/vsce');
  await createVSIX({
    cwd: path.join(import.meta.dirname, '..'),
    packagePath: path.resolve(file),
    dependencies: false,
    allowMissingRepository: true,
    rewriteRelativeLinks: false,
    readmePath: 'dist/README.md',
    changelogPath: 'dist/CHANGELOG.md',
  });
}
