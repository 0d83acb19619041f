/** Records a script with and without an edit, and judges what `compare` made of the two. */
import fs from 'node:fs';
import path from 'node:path';
import { graphstep } from '../../record/support';
import { pythonPath, tensorflowPythonPath } from '../../support/requirements';
import { type Edit, editedText, textOf } from './edits';

/** `unsure` is a wrong line that is not marked certain, or exit code 2. `invalid` is a script that no longer runs. */
export type Verdict = 'right' | 'harmless' | 'unsure' | 'missed' | 'wrong' | 'invalid';

interface Found {
  readonly line: number | null;
  readonly certain: boolean;
  readonly reason: string;
  readonly baseline: { readonly line: number | null };
  readonly settings?: readonly { readonly name: string; readonly line: number | null }[];
}

/** The losses and weights that the script printed. A recording that the folder already has is used again. */
async function record(folder: string, text: string, { framework }: Edit): Promise<number[] | undefined> {
  const [script, printed] = [path.join(folder, 'train.py'), path.join(folder, 'printed.txt')];
  if (!fs.existsSync(printed) || fs.readFileSync(script, 'utf8') !== text) {
    fs.rmSync(folder, { recursive: true, force: true });
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(script, text);
    const python = framework === 'mindspore' ? pythonPath() : tensorflowPythonPath();
    const { status, stdout } = await graphstep(folder, 'record', '--python', python, '--out', 'out', script);
    fs.writeFileSync(printed, status === 0 ? stdout.trim() : '');
  }
  const output = fs.readFileSync(printed, 'utf8');
  return output ? output.split(/\s+/).map(Number) : undefined;
}

function isRight({ line, before, after }: Edit, found: Found): boolean {
  if (after === undefined) return found.baseline.line === line;
  if (found.line === line + after.split('\n').length - 1) return true;
  // A line of the set-up is named as the one that made an object, or by the attribute or global that it assigns.
  const [, assigned] = /^(?:\s+self\.)?(\w+) = [\d.]+$/.exec(before) ?? [];
  return (found.settings ?? []).some((setting) => setting.line === line || setting.name.split('.').at(-1) === assigned);
}

export async function tryEdit(edit: Edit, name: string, folder: string): Promise<{ verdict: Verdict; said: string }> {
  const was = await record(path.join(folder, edit.script), textOf(edit.script), edit);
  const now = await record(path.join(folder, name), editedText(edit), edit);
  if (!was || !now) return { verdict: 'invalid', said: '' };
  const { status, stdout, stderr } = await graphstep(folder, 'compare', `${edit.script}/out`, `${name}/out`, '--json');
  const found: Found | undefined = JSON.parse(stdout || '{}').firstDivergence;
  if (found) {
    const said = `line ${found.line}, ${found.certain ? 'certain' : 'not certain'}: ${found.reason}`;
    return { verdict: isRight(edit, found) ? 'right' : found.certain ? 'wrong' : 'unsure', said };
  }
  const isSame = was.every((number, i) => Math.abs(number - now[i]!) <= 1e-5 * Math.abs(number));
  return { verdict: status !== 0 ? 'unsure' : isSame ? 'harmless' : 'missed', said: `exit code ${status}. ${stderr}` };
}
