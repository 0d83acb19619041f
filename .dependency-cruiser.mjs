// ESLint checks the layers. This checks that no file imports itself by way of others, for its types either.
export default {
  forbidden: [{ name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } }],
  options: { tsPreCompilationDeps: true, exclude: 'node_modules' },
};
