/** Finds the tensor that `--node` and its companions name. */
import { UserError } from '../analyzer/common/errors';
import { requireStep } from '../analyzer/replay/lookup';
import type { Launch, Rank } from '../analyzer/run/run';
import type { Reading, Tensor } from '../analyzer/tensor';
import { chooseVisit } from './visit';

export interface NodeOptions {
  readonly slot?: number;
  readonly input?: number;
  readonly step?: number;
  readonly visit?: number;
}

const LISTED = 8;

function fullName(rank: Rank, query: string): string {
  const nodes = rank.graphs().flatMap((graph) => graph.nodes.filter(({ kind }) => kind !== 'bookkeeping'));
  const names = [...new Set(nodes.map(({ name }) => name))];
  const tests = [(name: string) => name === query, (name: string) => name.endsWith(`/${query}`)];
  const found = [...tests, (name: string) => name.includes(query)].map((test) => names.filter(test));
  const matches = found.find(({ length }) => length > 0);
  if (!matches) throw new UserError(`No node with a value has ${query} in its name.`);
  if (matches.length === 1) return matches[0]!;
  const listed = [...matches.slice(0, LISTED), ...(matches.length > LISTED ? ['…'] : [])];
  throw new UserError(`${query} could be any of ${matches.length} nodes:\n  ${listed.join('\n  ')}`);
}

/** Each run of the node in the step, or in the first step that has any. A weight has one: its last. */
function launchesOf(rank: Rank, name: string, step: number | undefined): Launch[] {
  if (step !== undefined) requireStep(rank, step);
  for (const number of step === undefined ? rank.stepNumbers() : [step]) {
    const runs = rank.step(number).calls.flatMap((call) => call.runs);
    const launches = runs.flatMap((run) =>
      run.graph.nodes.flatMap((node) => (node.name === name ? { run, node } : [])),
    );
    if (launches.length > 0) return launches[0]!.node.kind === 'weight' ? launches.slice(-1) : launches;
  }
  throw new UserError(`${name} did not run in ${step === undefined ? 'any step' : `step ${step}`}.`);
}

function read({ run, node }: Launch, { slot = 0, input }: NodeOptions): Reading {
  const [side, position, count] =
    input === undefined ? ['output', slot, node.outputs.length] : ['input', input, node.operands.length];
  if (position >= count)
    throw new UserError(`${node.name} has no ${side} ${position}. It has ${count}, counted from 0.`);
  if (input !== undefined) return run.operand(node, input);
  return node.kind === 'weight' ? run.updated(node) : run.output({ node, slot });
}

export function nodeTensor(rank: Rank, query: string, options: NodeOptions): Tensor {
  const name = fullName(rank, query);
  const launch = chooseVisit(launchesOf(rank, name, options.step), options.visit, 'node');
  const reading = read(launch, options);
  if (reading.kind === 'missing') throw new UserError(`${name} is not in the dump: ${reading.reason}.`);
  return reading;
}
