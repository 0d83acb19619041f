/** Places values in the source and in replay order. */
import path from 'node:path';
import { isOperator, PASSES } from '../../../run/graph';
import { arithmeticOf, type Launch } from '../../../run/run';
import type { Placement, Program } from '../../../source/program';
import { compareKeys, replayIndex } from '../../order';
import { CLEAN, healthText } from '../values/health';
import type { Spot } from '../values/spots';
import type { Link } from '../types';

export const placementOf = (program: Program, { run, node }: Launch): Placement =>
  program.placement(run.call.step.rank, run.graph, node, run);

/** Sorts by step and call, then by pass across all ranks, then as the replay goes. */
export function inReplayOrder<T>(program: Program, items: readonly T[], launchOf: (item: T) => Launch): T[] {
  const keyOf = (launch: Launch): number[] => {
    const { call } = launch.run;
    const place = [call.step.number, call.step.calls.indexOf(call), PASSES.indexOf(launch.node.pass)];
    return [...place, call.step.rank.id, replayIndex(program, launch), launch.node.index];
  };
  const keyed = items.map((item) => ({ item, key: keyOf(launchOf(item)) }));
  keyed.sort((a, b) => compareKeys(a.key, b.key));
  return keyed.map(({ item }) => item);
}

/** A weight or an input is shown at the first of the operators that read it. */
export function shownAt(program: Program, spot: Spot, readers: readonly Launch[] = []): Launch {
  const { run, node } = spot;
  if (isOperator(node)) return { run, node };
  const own = readers.filter((reader) => reader.run.call === run.call && isOperator(reader.node));
  const candidates = own.length > 0 ? own : node.consumers.map((consumer) => ({ run, node: consumer }));
  const [first = spot] = inReplayOrder(program, candidates, (reader) => reader);
  return { run: first.run, node: first.node };
}

function sourceOf(program: Program, launch: Launch): Pick<Link, 'file' | 'line' | 'instance' | 'certain'> {
  const { location, instance, certain } = placementOf(program, launch);
  if (location) return { file: location.file, line: location.line, ...(instance && { instance }), certain };
  const frame = launch.node.stacks[0]?.find(({ library }) => !library);
  return { ...(frame && program.placeOf(frame)), certain: false };
}

function labelOf({ run, node, target }: Spot): string {
  if (node.kind === 'constant') return 'constant';
  if (arithmeticOf({ run, node }).formula === 'data') return 'batch from the input pipeline';
  const isIncoming = node.kind === 'carried' && !node.mayHold && run === run.call.runs[0];
  if (isIncoming && node.consumers.every(({ pass }) => pass === 'backward')) return 'incoming gradient';
  if (node.kind === 'weight') return `parameter ${node.name}`;
  if (!isOperator(node)) return `${node.kind === 'input' ? 'input' : 'variable'} ${node.variable ?? node.name}`;
  return target?.node.kind === 'weight' ? `${node.type} updating ${target.node.name}` : node.type;
}

export function linkOf(program: Program, spot: Spot, readers?: readonly Launch[]): Link {
  const { run, node } = spot;
  const { number, rank } = run.call.step;
  const at = shownAt(program, spot, readers);
  const isGiven = node.kind === 'weight' || node.kind === 'input' || arithmeticOf(spot).formula === 'data';
  return {
    run,
    node,
    step: number,
    rank: rank.id,
    pass: isGiven ? 'input' : at.node.pass,
    batch: program.run.recording?.batchOf?.(run.call),
    op: node.type,
    ...sourceOf(program, at),
    label: labelOf(spot),
    summary: healthText(spot.health ?? CLEAN, spot.read()),
    shownAt: at,
  };
}

/** Such as `Log at train.py:19`, or `Square in MSELoss` for the framework's own code. */
export function mention({ label, file, line, node, certain }: Link): string {
  // The Windows rules accept both separators.
  const place = file && `${path.win32.basename(file)}:${line}`;
  if (place) return certain ? `${label} at ${place}` : `${label} (recorded at ${place})`;
  const cell = node.scope.at(-1)?.className;
  return cell && cell !== node.type ? `${label} in ${cell}` : label;
}
