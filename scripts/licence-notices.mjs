import fs from 'node:fs';
import path from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/;

/** Returns the licence texts of the installed packages that `files` belong to, and of what those depend on. */
export function licenceNotices(files) {
  const folders = new Set(files.flatMap((file) => PACKAGE_FOLDER.exec(path.resolve(file))?.slice(0, 1) ?? []));
  const notices = [];
  for (const folder of folders) {
    const manifest = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
    // Some packages publish a bundle of their own, which hides their dependencies from ours.
    for (const name of Object.keys(manifest.dependencies ?? {})) {
      const found = [folder, '.'].map((base) => path.resolve(base, 'node_modules', name)).find(fs.existsSync);
      if (found) folders.add(found);
    }
    const texts = fs
      .readdirSync(folder)
      .filter((name) => /^(licen[cs]e|notice)/i.test(name))
      .map((name) => fs.readFileSync(path.join(folder, name), 'utf8').trim());
    notices.push([`${manifest.name} ${manifest.version} (${manifest.license})`, ...texts].join('\n\n'));
  }
  const heading = 'Graphstep includes code from these packages, under their own licences.';
  return `${[heading, ...notices.sort()].join(`\n\n${'-'.repeat(80)}\n`)}\n`;
}
