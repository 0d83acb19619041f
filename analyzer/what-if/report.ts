/** What the user is told after an assignment. */
import path from 'node:path';
import { counted } from '../common/text';
import type { Program } from '../source';
import { describe, tensorValue, type DenseTensor, type Reading } from '../tensor';
import type { ChangedStep } from './overlay';
import type { Halt } from './propagation';
import { inShape, type Change } from './tensors';
import type { Edit } from './edit';

const LISTED = 5;

function haltLine(program: Program, { flow }: ChangedStep, { op, cause }: Halt): string {
  const run = flow.runOf(op);
  const { location } = program.placement(flow.step.rank, run.graph, op.node, run);
  const place = location ? `${path.basename(location.file)}:${location.line}, ` : '';
  return `Stopped at ${op.node.type} (${place}${op.node.name}): ${cause}.`;
}

const describeChange = (change: NonNullable<Change>, recorded: Reading): Promise<string> =>
  describe(change.kind === 'missing' ? { ...change, recorded } : tensorValue({ ...change, recorded }));

/** The new values that the step's calls return, such as the loss. */
async function resultLines({ flow, outcome }: ChangedStep): Promise<string[]> {
  const lasts = flow.step.calls.flatMap(({ runs }) => runs.at(-1) ?? []);
  const wires = new Set(lasts.flatMap((run) => run.graph.results.flatMap((port) => flow.wireOf(run, port) ?? [])));
  const changed = [...wires].filter(
    (wire) => wire.op.node.pass === 'forward' && outcome.results.get(wire)?.kind === 'stored',
  );
  const lines = [];
  for (const wire of changed.slice(0, LISTED)) {
    lines.push(`Returns ${await describeChange(outcome.results.get(wire)!, flow.recorded(wire))}`);
  }
  return lines;
}

/** The new value of the tensor that an edit sets. */
export async function describeTarget({ flow, outcome }: ChangedStep, edit: Edit): Promise<string> {
  const { wire, shape } = edit.variables[0];
  const recorded = inShape(flow.recorded(wire), shape);
  const change = inShape(outcome.results.get(wire), shape);
  return change ? describeChange(change, recorded) : describe(tensorValue(recorded as DenseTensor));
}

export async function report(program: Program, changed: ChangedStep, { aliases }: Edit): Promise<string[]> {
  const { rerun, halts, notes, results } = changed.outcome;
  const step = `step ${changed.flow.step.number}`;
  const more = halts.length > LISTED ? [`Stopped in ${counted(halts.length - LISTED, 'more place')}.`] : [];
  return [
    results.size === 0
      ? `What-if: every value of ${step} is as recorded.`
      : `What-if: ran ${counted(rerun, 'operator')} of ${step} again.`,
    ...(await resultLines(changed)),
    ...aliases.map((name) => `${name} is the same tensor, and changes with it.`),
    ...notes,
    ...halts.slice(0, LISTED).map((halt) => haltLine(program, changed, halt)),
    ...more,
    ...(halts.length > 0 ? ['What depends on that has no what-if value.'] : []),
  ];
}
