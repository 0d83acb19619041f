/** Tries many planted faults: `node --import tsx test/planted/run.ts FIRST_SEED COUNT [until-nan]`. It keeps the folders of mistakes. */
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { planOf } from './plan';
import { mistakesOn, mistakesUntilNan } from './trial';

const [first = 0, count = 300] = process.argv.slice(2, 4).map(Number);
const trial = process.argv[4] === 'until-nan' ? mistakesUntilNan : mistakesOn;
const pythons = { mindspore: process.env['GRAPHSTEP_PYTHON']!, tensorflow: process.env['GRAPHSTEP_TF_PYTHON']! };

async function main(): Promise<void> {
  let wrong = 0;
  for (let seed = first; seed < first + count; seed++) {
    const plan = planOf(seed);
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), `planted-${seed}-`));
    const mistakes = await trial(plan, folder, { cli: path.resolve('dist/cli.js'), python: pythons[plan.framework] });
    console.log(`${seed} ${plan.framework} ${plan.loop} ${plan.kind}: ${mistakes.length > 0 ? folder : 'right'}`);
    for (const mistake of mistakes) console.log(`  ${mistake}`);
    if (mistakes.length > 0) wrong++;
    else fs.rmSync(folder, { recursive: true });
  }
  console.log(`${count - wrong} of ${count} right`);
  process.exitCode = wrong > 0 ? 1 : 0;
}

void main();
