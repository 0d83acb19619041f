/** Applies what-if assignments to the recorded fixtures, and gets what an eager run of the edited script gives. */
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { framesAt } from '../../analyzer/replay/frame';
import { StepPlan } from '../../analyzer/replay/position';
import { scopeOf } from '../../analyzer/replay/values';
import { openProgram, portValue } from '../../analyzer/source';
import { readElements, type Reading } from '../../analyzer/tensor';
import { splitAssignment, type WhatIf } from '../../analyzer/what-if';
import { sampleFolder } from '../support/fixtures';
import { pythonPath } from '../support/requirements';

export interface Edit {
  /** The line after which the script is edited. Without one, a weight is set before the step. */
  line?: number;
  visit?: number;
  /** As typed in the console. */
  typed: string;
  /** The same in MindSpore's Python, if that differs. */
  code?: string;
}

export interface Case {
  sample: string;
  step: number;
  edits: Edit[];
}

export interface Truth {
  loss: number;
  gradients: Record<string, number[]>;
  weights: Record<string, number[]>;
}

export function eagerTruths(cases: Case[]): Truth[] {
  const input = cases.map(({ sample, step, edits }) => ({
    script: path.join(sampleFolder(sample), 'train.py'),
    step,
    edits: edits.map(({ line, visit, typed, code = typed }) => ({ line, visit, code })),
  }));
  const output = execFileSync(pythonPath(), ['test/what-if/edited_truth.py'], {
    input: JSON.stringify(input),
    stdio: ['pipe', 'pipe', 'pipe'],
    maxBuffer: 2 ** 28,
  });
  const nonFinite = (_: string, value: unknown) =>
    typeof value === 'string' ? Number(value.replace('Inf', 'Infinity')) : value;
  return JSON.parse(output.toString().trim().split('\n').at(-1)!, nonFinite);
}

/** Gives the lines of the last report. */
export async function apply(whatIf: WhatIf, { sample, step, edits }: Case): Promise<string[]> {
  let lines: string[] = [];
  for (const { line, visit = 1, typed } of edits) {
    const program = await openProgram(whatIf.run, { sourceRoot: sampleFolder(sample) });
    const forward = new StepPlan(program, program.run.ranks[0]!.step(step))
      .positions()
      .filter(({ moment }) => moment.pass === 'forward' && moment.visit?.location.file.endsWith('train.py'));
    const position = line
      ? forward.filter(({ moment }) => moment.visit!.location.line === line)[visit - 1]
      : forward[0];
    const scope = scopeOf(framesAt(position!)[0], 'after');
    ({ lines } = await whatIf.assign(splitAssignment(typed)!, { program, scope, folders: [] }));
  }
  return lines;
}

/** The elements, or why there are none. */
export const elementsOf = (reading: Reading): number[] | string =>
  reading.kind === 'missing' ? reading.reason : [...readElements(reading, 0, 2 ** 20)];

/** Each value of the truth beside the what-if's. */
export function pairsWith(truth: Truth, whatIf: WhatIf, step: number) {
  const run = whatIf.run.ranks[0]!.step(step).calls[0]!.runs[0]!;
  const pairs = [{ name: 'loss', actual: elementsOf(run.output(run.graph.results[0]!)), expected: [truth.loss] }];
  for (const [name, expected] of Object.entries(truth.weights)) {
    const node = run.graph.nodes.find((node) => node.kind === 'weight' && node.name === name)!;
    const gradient = (portValue(run, { node, slot: 0 }) as any).gradient();
    pairs.push({ name, actual: elementsOf(run.updated(node)), expected });
    pairs.push({
      name: `grad(${name})`,
      actual: elementsOf(gradient.read?.() ?? gradient),
      expected: truth.gradients[name]!,
    });
  }
  return pairs;
}

export function areClose(actual: number[], expected: number[]): boolean {
  const scale = Math.max(1e-2, ...expected.filter(Number.isFinite).map(Math.abs));
  const isClose = (x: number, i: number) => Object.is(x, expected[i]) || Math.abs(x - expected[i]!) <= 2e-4 * scale;
  return actual.length === expected.length && actual.every(isClose);
}
