import { builtinModules } from 'node:module';
import path from 'node:path';
import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

const BASE = ['analyzer/common', 'analyzer/tensor', 'analyzer/run'];
const FORMAT = ['analyzer/common', 'analyzer/tensor/types', 'analyzer/run', 'analyzer/formats/common'];
const ENGINE = ['open', 'source', 'watch', 'replay', 'what-if', 'record', 'summary', 'cluster'].map(
  (name) => `analyzer/${name}`,
);
const MINDSPORE_GRAPH = 'analyzer/formats/mindspore/graph';

/** What each layer may import besides itself. A `*` stands for one folder, which is a layer of its own. */
const LAYERS = {
  'analyzer/common': [],
  'analyzer/python': ['analyzer/common'],
  'analyzer/tensor': ['analyzer/common'],
  'analyzer/run': BASE,
  protocol: ['analyzer/common/table', 'analyzer/tensor/types', 'analyzer/run/graph'],
  'analyzer/formats/common': BASE,
  'analyzer/formats/ir': [...FORMAT, MINDSPORE_GRAPH],
  'analyzer/formats/mindir': [...FORMAT, MINDSPORE_GRAPH],
  'analyzer/formats/msprobe': [...FORMAT, MINDSPORE_GRAPH, 'analyzer/formats/mindspore/dialect'],
  'analyzer/formats/tensorboard': [
    ...FORMAT,
    'analyzer/tensor/blocks',
    'analyzer/formats/summary',
    'analyzer/formats/tensorflow/tensors',
  ],
  'analyzer/formats/*': [...FORMAT, 'analyzer/formats/trace'],
  'analyzer/open': [...BASE, 'analyzer/formats'],
  'analyzer/source': [...BASE, 'analyzer/python'],
  'analyzer/watch': [...BASE, 'analyzer/source'],
  'analyzer/what-if': [...BASE, 'analyzer/source', 'analyzer/watch', 'analyzer/replay', 'analyzer/record'],
  'analyzer/replay': [...BASE, 'analyzer/source', 'analyzer/watch'],
  'analyzer/record': [...BASE, 'analyzer/open', 'analyzer/source', 'analyzer/watch', 'analyzer/replay'],
  'analyzer/cluster': [...BASE, 'analyzer/formats/common', 'analyzer/open', 'analyzer/watch'],
  'analyzer/viewer': [...BASE, 'analyzer/formats/npy', 'protocol'],
  'analyzer/outline': [...BASE, 'analyzer/open', 'analyzer/python', 'analyzer/source', 'protocol'],
  'analyzer/summary': [
    ...BASE,
    'analyzer/formats/summary',
    'analyzer/formats/tensorboard',
    'analyzer/open',
    'protocol',
  ],
  library: [...BASE, ...ENGINE, 'analyzer/formats/summary'],
  'language-server': [
    ...BASE,
    'analyzer/formats/ir',
    'analyzer/source/files',
    'analyzer/python',
    'package',
    'protocol',
  ],
  'debug-adapter': [...BASE, ...ENGINE, 'analyzer/outline', 'analyzer/viewer', 'protocol'],
  cli: [...BASE, ...ENGINE, 'debug-adapter', 'language-server', 'library', 'package', 'protocol'],
  extension: [
    'analyzer/common',
    'analyzer/open',
    'analyzer/tensor/expression/parser',
    'analyzer/watch/presets',
    'analyzer/watch/watchpoint',
    'protocol',
  ],
  webview: ['analyzer/common/collections', 'analyzer/common/table', 'analyzer/common/text', 'protocol'],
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
    files: ['{analyzer,cli,debug-adapter,extension,language-server,library,protocol,webview}/**/*.ts'],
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
