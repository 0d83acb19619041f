// Runs the test files given, as many at once as the machine bears, and reports them as one run.
// Each file's process inherits this one's Node options.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { run } from 'node:test';
import { spec } from 'node:test/reporters';
import { temporaryFolder } from '../test/support/temporary-folder.ts';
import { writeVsix } from './vsix.mjs';

const BROWSER = /needs\('(vscode|chromium|python extension)'\)/;
const FRAMEWORK = /needs\(.*(mindspore|tensorflow|torch|models|framework)/;
const TOTAL = /^(tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) ([\d.]+)$/;

function kindOf(file) {
  const text = fs.readFileSync(file, 'utf8');
  if (BROWSER.test(text)) return 'browser';
  return FRAMEWORK.test(text) ? 'framework' : 'plain';
}

function batchesOf(files) {
  const cores = os.availableParallelism();
  const ofKind = (kind) => files.filter((file) => kindOf(file) === kind);
  return [
    // The long files start first, so that no core is left waiting for one at the end. Many wait on other processes for a while.
    { files: [...ofKind('framework'), ...ofKind('plain')], concurrency: cores + 1 },
    // A browser and the editor in it keep two cores busy.
    { files: ofKind('browser'), concurrency: Math.max(1, Math.floor(cores / 2)) },
  ].filter((batch) => batch.files.length > 0);
}

/** The events of one batch after another, with their totals added up at the end. */
async function* eventsOf(batches) {
  const totals = new Map();
  for (const batch of batches) {
    for await (const event of run(batch)) {
      const { type, data } = event;
      if (type === 'test:fail' && !data.todo) process.exitCode = 1;
      const [, name, count] = (type === 'test:diagnostic' && !data.file && TOTAL.exec(data.message)) || [];
      if (name) totals.set(name, (totals.get(name) ?? 0) + Number(count));
      else yield event;
    }
  }
  for (const [name, count] of totals) {
    yield { type: 'test:diagnostic', data: { nesting: 0, level: 'info', message: `${name} ${Math.round(count)}` } };
  }
}

const files = process.argv.slice(2);
if (files.some((file) => fs.readFileSync(file, 'utf8').includes('startEditor'))) {
  process.env.GRAPHSTEP_VSIX = path.join(temporaryFolder(), 'graphstep.vsix');
  await writeVsix(process.env.GRAPHSTEP_VSIX);
}
await pipeline(eventsOf(batchesOf(files)), new spec(), process.stdout);
