/** The runs that the matrix times: for each axis, a small one and one ten times as large. */
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { CLI } from '../../test/support/dap-client';
import { librariesPath, pythonPath, tensorflowPythonPath } from '../../test/support/requirements';
import { linkTree } from '../../test/support/synthetic-dump';

export interface Subject {
  readonly dump: string;
  /** The folder of the script. */
  readonly project: string;
  readonly script: string;
  /** A line that reads the tensor `x`. */
  readonly line: number;
  readonly framework: Axis['framework'];
}

export interface Axis {
  readonly name: string;
  readonly framework: 'mindspore' | 'tensorflow';
  readonly script: string;
  readonly variable: string;
  readonly small: number;
}

const axis = (framework: Axis['framework'], script: string, variable: string, small: number): Axis => ({
  name: `${framework}-${variable.toLowerCase()}`,
  framework,
  script,
  variable,
  small,
});

export const AXES = [
  ...['STEPS', 'BLOCKS', 'BATCH'].map((variable) => axis('mindspore', 'resnet.py', variable, 2)),
  axis('mindspore', 'turns.py', 'TURNS', 100),
  axis('mindspore', 'resnet.py', 'RANKS', 1),
  axis('mindspore', 'resnet.py', 'FILES', 200),
  ...['STEPS', 'BLOCKS', 'BATCH'].map((variable) => axis('tensorflow', 'keras_resnet.py', variable, 4)),
  axis('tensorflow', 'tensorflow_turns.py', 'TURNS', 480),
];

/** Puts Python files of the model libraries beside the script, which imports none of them. */
function addSources(project: string, count: number): void {
  const libraries = librariesPath('mindspore');
  const files = fs.readdirSync(libraries, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.py'));
  for (const file of files.sort().slice(0, count)) {
    fs.cpSync(path.join(libraries, file), path.join(project, 'others', file));
  }
}

/** Runs the script in `project`. Further ranks are SYNTHETIC: links to the first one's files. */
export function makeSubject(axis: Axis, size: number, byHand: boolean, project: string): Subject {
  const { framework, variable } = axis;
  const [script, dump] = [path.join(project, 'train.py'), path.join(project, 'dump')];
  fs.cpSync(path.join('bench/matrix', axis.script), script);
  if (variable === 'FILES') addSources(project, size);
  const run = (program: string, args: string[], more = {}): string => {
    const env = { ...process.env, PYTHONPATH: librariesPath(framework), [variable]: `${size}`, ...more };
    return execFileSync(program, args, { cwd: project, env, encoding: 'utf8', stdio: 'pipe' });
  };
  const python = framework === 'mindspore' ? pythonPath() : tensorflowPythonPath();
  if (byHand) {
    const config = path.join(project, 'dump.json');
    fs.writeFileSync(config, run(process.execPath, [CLI, 'config', '--out', dump]));
    run(python, [script], { MINDSPORE_DUMP_CONFIG: config, DUMP: dump });
  } else run(process.execPath, [CLI, 'record', '--python', python, '--out', dump, script]);
  if (variable === 'RANKS') {
    for (let rank = 1; rank < size; rank++) linkTree(path.join(dump, 'rank_0'), path.join(dump, `rank_${rank}`));
  }
  const lines = fs.readFileSync(script, 'utf8').split('\n');
  return { dump, project, script, line: lines.findIndex((text) => text.endsWith('# stop')) + 1, framework };
}
