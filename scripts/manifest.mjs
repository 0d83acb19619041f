// Merges extension/contributions/*.json, one file for each feature, into package.json. Without --write it only checks.
import fs from 'node:fs';
import path from 'node:path';

process.chdir(path.join(import.meta.dirname, '..'));
const FOLDER = 'extension/contributions';

/** Lists are joined and objects merged. */
function merge(a, b) {
  if (Array.isArray(a)) return [...a, ...b];
  if (!(a instanceof Object)) return b;
  return { ...a, ...Object.fromEntries(Object.entries(b).map(([key, value]) => [key, merge(a[key], value)])) };
}

const current = fs.readFileSync('package.json', 'utf8');
const features = fs.readdirSync(FOLDER).sort();
const merged = features.map((file) => JSON.parse(fs.readFileSync(path.join(FOLDER, file), 'utf8'))).reduce(merge);
const wanted = { ...JSON.parse(current), ...merged };

if (process.argv.includes('--write')) {
  fs.writeFileSync('package.json', `${JSON.stringify(wanted, null, 2)}\n`);
} else if (JSON.stringify(wanted) !== JSON.stringify(JSON.parse(current))) {
  console.error(`package.json differs from ${FOLDER}. Run: npm run manifest`);
  process.exitCode = 1;
}
