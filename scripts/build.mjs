// Bundles every entry point into dist/. An entry that fails does not keep the others from being written.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import esbuild from 'esbuild';
import { declarationsOf } from './declarations.mjs';
import { licenceNotices } from './licence-notices.mjs';
import { selfContained } from './self-contained.mjs';

process.chdir(path.join(import.meta.dirname, '..'));

const { resolve } = createRequire(import.meta.url);

/** The files that the code finds with `require.resolve`. Each is copied into dist/, where the bundles look for it. */
const ASSETS = ['web-tree-sitter/web-tree-sitter.wasm', 'tree-sitter-python/tree-sitter-python.wasm'].map((name) =>
  resolve(name),
);

/**
 * For each `import * as vscode`, esbuild copies the module's own properties and keeps its prototype. A module that
 * inherits the editor's API leaves nothing to copy.
 */
const inheritedEditorApi = {
  name: 'inherited-editor-api',
  setup(build) {
    const namespace = 'editor';
    build.onResolve({ filter: /^vscode$/ }, (request) =>
      request.kind === 'import-statement' ? { path: 'vscode', namespace } : { path: 'vscode', external: true },
    );
    build.onLoad({ filter: /^vscode$/, namespace }, () => ({
      contents: "module.exports = Object.create(require('vscode'));",
    }));
  },
};

// Libraries written as ES modules ask for their own URL, which CommonJS does not provide.
const PRELUDE = `"use strict";
const __moduleUrl = require("node:url").pathToFileURL(__filename).href;
const __resolveAsset = (name) => require.resolve("./" + require("node:path").basename(name));`;
const NODE = {
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  plugins: [inheritedEditorApi],
  // Its ES module declares a `require` of its own, which would hide Node's once that module is turned into CommonJS.
  alias: { 'web-tree-sitter': resolve('web-tree-sitter') },
  define: { 'import.meta.url': '__moduleUrl', 'require.resolve': '__resolveAsset' },
  banner: { js: PRELUDE },
};
const COMMAND = 'cli.js';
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
  fs.writeFileSync(temporary, contents, { mode: name === COMMAND ? 0o755 : 0o644 });
  fs.renameSync(temporary, path.join('dist', name));
}

/**
 * Parsing every command would take longer than many a command runs, and any Python file activates the extension. So
 * each `import()` gets files of its own. Only ES modules can be split, and the parts are then turned into CommonJS,
 * which loads sooner.
 */
const SPLIT = { ...NODE, format: 'esm', splitting: true, banner: {} };

async function toCommonJs(name, source) {
  const { code } = await esbuild.transform(source, {
    format: 'cjs',
    target: NODE.target,
    supported: { 'dynamic-import': false },
    banner: name === COMMAND ? `#!/usr/bin/env node\n${PRELUDE}` : PRELUDE,
    sourcemap: SOURCEMAP,
  });
  return code;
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
    publish(names[i], options.splitting ? await toCommonJs(names[i], file.text) : file.text);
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
for (const file of ASSETS) publish(path.basename(file), fs.readFileSync(file));
for (const page of ['README.md', 'CHANGELOG.md']) publish(page, selfContained(page));
publish('THIRD-PARTY-NOTICES.txt', licenceNotices([...inputs.flat(), ...ASSETS]));

if (failed.length > 0) {
  console.error(`Could not build: ${failed.join(', ')}`);
  process.exitCode = 1;
}
