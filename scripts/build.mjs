// Bundles every entry point into dist/. An entry that fails does not keep the others from being written.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import esbuild from 'esbuild';
import { declarationsOf } from './declarations.mjs';
import { licenceNotices } from './licence-notices.mjs';

process.chdir(path.join(import.meta.dirname, '..'));

/** Files that the bundles read at run time, by their name in dist/. */
const assets = new Map();

/** Points `require.resolve('package/NAME.wasm')` at a copy of that file beside the bundle. */
const withWasmBeside = (code) =>
  code.replace(/(?<=require\.resolve\(")[^"]+\.wasm(?=")/g, (specifier) => {
    const file = createRequire(import.meta.url).resolve(specifier);
    assets.set(path.basename(file), file);
    return `./${path.basename(file)}`;
  });

// Libraries written as ES modules ask for their own URL, which CommonJS does not provide.
const PRELUDE = '"use strict";\nconst __moduleUrl = require("node:url").pathToFileURL(__filename).href;';
const NODE = {
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  external: ['vscode', '*.wasm'],
  define: { 'import.meta.url': '__moduleUrl' },
  banner: { js: PRELUDE },
};
const SOURCEMAP = process.argv.includes('--sourcemap') && 'inline';
const BROWSER = { platform: 'browser', format: 'iife', target: 'es2022', minify: true };

function workers(folder, options) {
  const files = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true }) : [];
  return files
    .filter((file) => file.endsWith('.worker.ts'))
    .map((file) => ({ entry: path.join(folder, file), name: path.basename(file, '.ts'), options }));
}

/** The pages besides the graph panel: `webview/NAME/main.ts` becomes `dist/NAME.js`, with its styles in `dist/NAME.css`. */
function pages() {
  return fs
    .readdirSync('webview')
    .map((name) => ({ entry: `webview/${name}/main.ts`, name, options: BROWSER }))
    .filter(({ entry }) => fs.existsSync(entry));
}

/** Writes through a rename, so that a running test or a second build never sees half a file. */
function publish(name, contents) {
  const temporary = path.join('dist', `.${path.basename(name)}.${process.pid}`);
  fs.mkdirSync(path.dirname(path.join('dist', name)), { recursive: true });
  fs.writeFileSync(temporary, contents, { mode: name === 'cli.js' ? 0o755 : 0o644 });
  fs.renameSync(temporary, path.join('dist', name));
}

/**
 * Parsing every command would take longer than many a command runs, and any Python file activates the extension. So
 * each `import()` gets files of its own. Only ES modules can be split, and the parts are then turned into CommonJS,
 * which loads sooner.
 */
const SPLIT = { ...NODE, format: 'esm', splitting: true, banner: {} };

async function toCommonJs({ text }) {
  const source = text
    // esbuild would rewrite every import(), even in a library that has a `require` of its own in scope.
    .replace(/\bimport\(("\.\/\w+-\w+\.js")\)/g, 'Promise.resolve().then(() => require($1))')
    // It would also copy the editor's whole API once for each file that imports it.
    .replace(/^import \* as (\w+) from "vscode";$/gm, 'var $1 = require("vscode");');
  const options = { format: 'cjs', target: NODE.target, banner: PRELUDE, sourcemap: SOURCEMAP };
  return (await esbuild.transform(source, options)).code;
}

/** Builds one entry point and returns the files that went into it. */
async function bundle({ entry, name, options }) {
  const { outputFiles, metafile } = await esbuild.build({
    ...options,
    absWorkingDir: process.cwd(),
    entryPoints: { [name]: `./${entry}` },
    outdir: 'dist',
    chunkNames: `${name}-[hash]`,
    bundle: true,
    sourcemap: SOURCEMAP,
    write: false,
    metafile: true,
    logLevel: 'warning',
  });
  const names = outputFiles.map((file) => path.basename(file.path));
  for (const [i, file] of outputFiles.entries()) {
    const contents = withWasmBeside(options.splitting ? await toCommonJs(file) : file.text);
    publish(names[i], names[i] === 'cli.js' ? `#!/usr/bin/env node\n${contents}` : contents);
  }
  const isStalePart = (file) => options.splitting && file.startsWith(`${name}-`) && !names.includes(file);
  for (const file of fs.readdirSync('dist').filter(isStalePart)) fs.rmSync(path.join('dist', file), { force: true });
  return Object.keys(metafile.inputs);
}

fs.mkdirSync('dist', { recursive: true });
const kernels = spawnSync(process.execPath, ['scripts/build-kernels.mjs'], { stdio: 'inherit' });
const failed = kernels.status === 0 ? [] : ['scripts/build-kernels.mjs'];

const inputs = await Promise.all(
  [
    { entry: 'cli/main.ts', name: 'cli', options: SPLIT },
    { entry: 'extension/main.ts', name: 'extension', options: SPLIT },
    { entry: 'library/index.ts', name: 'library', options: NODE },
    { entry: 'webview/main.ts', name: 'webview', options: BROWSER },
    ...pages(),
    ...workers('analyzer', NODE),
    ...workers('webview', BROWSER),
  ].map((target) =>
    bundle(target).catch((error) => {
      // esbuild has already printed its own errors, with their source lines.
      if (!error.errors) throw error;
      failed.push(target.entry);
      return [];
    }),
  ),
);
for (const [name, text] of declarationsOf('library/index')) publish(`types/${name}`, text);
for (const [name, file] of assets) publish(name, fs.readFileSync(file));
publish('THIRD-PARTY-NOTICES.txt', licenceNotices([...inputs.flat(), ...assets.values()]));

if (failed.length > 0) {
  console.error(`Could not build: ${failed.join(', ')}`);
  process.exitCode = 1;
}
