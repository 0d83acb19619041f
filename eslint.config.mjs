import { builtinModules } from 'node:module';
import path from 'node:path';
import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

const FOUNDATION = ['analyzer/errors', 'analyzer/tensor/types'];
const ENGINE = ['run', 'source', 'tensor', 'watch', 'replay', 'what-if', 'record', 'open', 'summary', 'cluster'].map(
  (layer) => `analyzer/${layer}`,
);
const PROTOCOLS = ['debug-adapter/protocol', 'debug-adapter/*/protocol', 'webview/protocol', 'webview/*/protocol'];

/** What each layer may import besides itself. A `*` stands for one folder, which is a layer of its own. */
const LAYERS = {
  'analyzer/errors': [],
  'analyzer/tensor': FOUNDATION,
  'analyzer/run': [...FOUNDATION, 'analyzer/tensor'],
  'analyzer/formats/ir': [...FOUNDATION, 'analyzer/run', 'analyzer/formats/mindspore/graph'],
  'analyzer/formats/mindir': [...FOUNDATION, 'analyzer/run', 'analyzer/formats/mindspore/graph'],
  'analyzer/formats/msprobe': [
    ...FOUNDATION,
    'analyzer/run',
    'analyzer/formats/mindspore/dialect',
    'analyzer/formats/mindspore/graph',
  ],
  'analyzer/formats/*': [...FOUNDATION, 'analyzer/run', 'analyzer/formats/trace'],
  'analyzer/open': [...FOUNDATION, 'analyzer/formats', 'analyzer/run', 'analyzer/tensor'],
  'analyzer/open-graph': [...FOUNDATION, 'analyzer/formats', 'analyzer/run', 'analyzer/tensor'],
  'analyzer/viewer': [...FOUNDATION, 'analyzer/formats/npy', 'analyzer/run', 'analyzer/tensor', ...PROTOCOLS],
  'analyzer/outline': [
    ...FOUNDATION,
    'analyzer/open-graph',
    'analyzer/run',
    'analyzer/source',
    'analyzer/tensor',
    ...PROTOCOLS,
  ],
  'analyzer/summary': [
    ...FOUNDATION,
    'analyzer/formats/summary',
    'analyzer/open',
    'analyzer/run',
    'analyzer/tensor',
    ...PROTOCOLS,
  ],
  'analyzer/source': [...FOUNDATION, 'analyzer/run', 'analyzer/tensor'],
  'analyzer/watch': [...FOUNDATION, 'analyzer/run', 'analyzer/source', 'analyzer/tensor'],
  'analyzer/replay': [...FOUNDATION, ...ENGINE],
  'analyzer/what-if': [...FOUNDATION, ...ENGINE],
  'analyzer/cluster': [...FOUNDATION, 'analyzer/open', 'analyzer/run', 'analyzer/watch'],
  'analyzer/record': [...FOUNDATION, ...ENGINE],
  library: [...FOUNDATION, ...ENGINE, 'analyzer/formats/summary'],
  'language-server': [
    ...FOUNDATION,
    'analyzer/formats/ir',
    'analyzer/run',
    'analyzer/source/files',
    'analyzer/source/python',
    'package',
  ],
  'debug-adapter': [...FOUNDATION, ...ENGINE, 'analyzer/outline', 'analyzer/viewer', ...PROTOCOLS],
  cli: [...FOUNDATION, ...ENGINE, 'debug-adapter', 'language-server', 'library', 'package', 'webview/runs/protocol'],
  extension: [
    'analyzer/errors',
    'analyzer/open',
    'analyzer/run',
    'analyzer/watch/presets',
    'analyzer/watch/watchpoint',
    'language-server/protocol',
    ...PROTOCOLS,
  ],
  webview: ['analyzer/run/cache', 'analyzer/summary/table', ...PROTOCOLS],
};

const moduleName = (file) =>
  path
    .relative(import.meta.dirname, file)
    .replaceAll(path.sep, '/')
    .replace(/\.(ts|json)$/, '');
const matchLayer = (layer, name) => new RegExp(`^${layer.replace('*', '[^/]+')}(?=/|$)`).exec(name)?.[0];

/** Resolves relative imports, which `no-restricted-imports` cannot do, and checks them against LAYERS. */
const layerRule = {
  create(context) {
    const importer = moduleName(context.filename);
    const layer = Object.keys(LAYERS).find((candidate) => matchLayer(candidate, importer));
    if (!layer) {
      return { Program: (node) => context.report({ node, message: 'Give this file a layer in eslint.config.mjs.' }) };
    }
    const allowed = [matchLayer(layer, importer), ...LAYERS[layer]];
    function check({ source }) {
      if (!source?.value?.startsWith('.')) return;
      const target = moduleName(path.resolve(path.dirname(context.filename), source.value));
      if (allowed.some((candidate) => matchLayer(candidate, target))) return;
      context.report({ node: source, message: `${allowed[0]} may not import ${target}.` });
    }
    return { 'ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration': check };
  },
};

const forbid = (...group) => ({
  'no-restricted-imports': ['error', { patterns: [{ regex: `^(${group.join('|')})` }] }],
});
const ASSEMBLY = 'analyzer/tensor/kernels/assembly/**';

export default defineConfig(
  globalIgnores(['dist/', 'test-output/']),
  js.configs.recommended,
  tseslint.configs.recommended,
  { languageOptions: { globals: globals.node } },
  // These files hand functions to Playwright, which runs them in the page.
  { files: ['test/**', 'bench/**'], languageOptions: { globals: globals.browser } },
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  { files: ['test/**'], rules: { '@typescript-eslint/no-explicit-any': 'off' } },
  {
    files: ['{analyzer,cli,debug-adapter,extension,language-server,library,webview}/**/*.ts'],
    ignores: [ASSEMBLY],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    plugins: { graphstep: { rules: { layers: layerRule } } },
    rules: { 'graphstep/layers': 'error' },
  },
  { files: ['analyzer/**'], rules: forbid('vscode', '@vscode/') },
  { files: ['cli/**', 'debug-adapter/**', 'language-server/**', 'library/**'], rules: forbid('vscode$') },
  { files: ['webview/**'], rules: forbid('vscode$', 'node:', `(${builtinModules.join('|')})$`) },
);
