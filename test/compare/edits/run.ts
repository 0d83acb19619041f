/** Tries many one-line edits: `node --import tsx test/compare/edits/run.ts FOLDER [FIRST_SEED COUNT]`. The recordings stay in the folder. */
import path from 'node:path';
import { groupBy } from '../../../analyzer/common/collections';
import { EDIT_COUNT, editOf } from './edits';
import { tryEdit, type Verdict } from './trial';

const folder = path.resolve(process.argv[2] ?? 'test-output/edits');
const [first = 0, count = EDIT_COUNT] = process.argv.slice(3, 5).map(Number);

async function main(): Promise<void> {
  const verdicts: Verdict[] = [];
  for (let seed = first; seed < first + count; seed++) {
    const edit = editOf(seed);
    const { verdict, said } = await tryEdit(edit, `${seed}`, folder);
    const after = edit.after?.split('\n').at(-1)?.trim() ?? `without ${edit.before.trim()}`;
    console.log(`${seed} ${verdict}: ${edit.script}:${edit.line} ${edit.kind} \`${after}\` ${said}`.trim());
    verdicts.push(verdict);
  }
  console.log([...groupBy(verdicts, (verdict) => verdict)].map(([name, all]) => `${all.length} ${name}`).join(', '));
  process.exitCode = verdicts.includes('wrong') || verdicts.includes('missed') ? 1 : 0;
}

void main();
