// Runs about a minute of tests that reach each part of the code, and need no framework or browser.
const QUICK = {
  adapter: ['protocol', 'stepping'],
  compare: ['adapter'],
  extension: ['definitions', 'manifest', 'start-up'],
  formats: ['filing', 'layouts', 'values'],
  language: ['explain', 'ir', 'protocol'],
  library: ['library'],
  panel: ['layout'],
  record: ['stored'],
  source: ['changed-lines', 'contradictions', 'dictionaries', 'in-place'],
  summary: ['curves'],
  surface: ['released'],
  tensor: ['expression', 'numpy', 'statistics', 'text'],
  tensorflow: ['session'],
  trace: ['cli'],
  watch: ['conditions', 'presets', 'screen'],
};

const files = Object.entries(QUICK).flatMap(([folder, names]) => names.map((name) => `test/${folder}/${name}.test.ts`));
process.argv.splice(2, Infinity, ...files);
await import('./test.mjs');
