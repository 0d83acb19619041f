/** Where the operands of a launch came from, within its call and on other ranks. */
import type { Port } from '../../../run/graph';
import type { Launch, Step } from '../../../run/run';
import { once } from '../../../common/collections';
import type { Reading } from '../../../tensor/types';
import { examine, type Health } from './health';
import { mayMatch, ranBefore, resultsOf, type Spot, spotAt, writesIn } from './spots';
import type { Survey } from './survey';

export interface Operand {
  /** The values that it was made of: one, unless parts of it were overwritten. */
  readonly sources: readonly Spot[];
  readonly isConstant: boolean;
  /** The value as the operator read it. */
  readonly read: () => Reading;
}

export interface ExaminedOperand extends Operand {
  readonly health: Health;
}

const samePort = (a: Port, b: Port): boolean => a.node === b.node && a.slot === b.slot;

/** Whether `port` was taken from `whole` by operators that may share memory with it. */
function isPartOf(survey: Survey, port: Port, whole: Port): boolean {
  for (let part: Port | undefined = port; part && survey.arithmetic(part.node).spread === 'copies';) {
    part = part.node.operands[0];
    if (part && samePort(part, whole)) return true;
  }
  return false;
}

function sourcesOf(survey: Survey, reader: Launch, port: Port): Spot[] {
  const isWhole = ({ run, target }: Spot): boolean =>
    port.node.kind === 'weight'
      ? target?.node.kind === 'weight' && target.node.name === port.node.name
      : run === reader.run && samePort(target!, port);
  const isPart = ({ run, target }: Spot): boolean => run === reader.run && isPartOf(survey, target!, port);
  const earlier = (test: (write: Spot) => boolean): Spot[] =>
    writesIn(reader.run.call).filter((write) => test(write) && ranBefore(write, reader));
  return [earlier(isWhole).at(-1) ?? spotAt(reader.run, port), ...earlier(isPart)];
}

const ownOperands = (survey: Survey, launch: Launch): Operand[] =>
  launch.node.operands.map((port, position) => ({
    sources: sourcesOf(survey, launch, port),
    isConstant: port.node.kind === 'constant',
    read: once(() => launch.run.operand(launch.node, position)),
  }));

function exchanges(survey: Survey, step: Step, channel: string, role: 'sends' | 'receives'): Launch[] {
  return step.calls
    .flatMap(({ runs }) => runs)
    .flatMap((run) => run.graph.nodes.map((node) => ({ run, node })))
    .filter(({ node }) => {
      const { exchange } = survey.arithmetic(node);
      return exchange?.channel === channel && exchange[role];
    });
}

/** The launches on other ranks that send values to this one. */
function sendersTo(survey: Survey, { run, node }: Launch): Launch[] {
  const { exchange } = survey.arithmetic(node);
  if (!exchange?.receives) return [];
  const { step } = run.call;
  const own = exchanges(survey, step, exchange.channel, 'receives');
  const turn = own.findIndex((launch) => launch.run === run && launch.node === node);
  const others = survey.stepsNumbered(step.number).filter(({ rank }) => rank.id !== step.rank.id);
  return others.flatMap((other) => exchanges(survey, other, exchange.channel, 'sends')[turn] ?? []);
}

/** The launch's operands in order, and then those that other ranks send to it. */
export const operandsOf = (survey: Survey, launch: Launch): Operand[] =>
  [launch, ...sendersTo(survey, launch)].flatMap((reader) => ownOperands(survey, reader));

export async function examineOperands(survey: Survey, launch: Launch): Promise<ExaminedOperand[]> {
  const operands = operandsOf(survey, launch);
  await survey.examine(operands.flatMap(({ sources }) => sources));
  const examined: ExaminedOperand[] = [];
  for (const operand of operands) {
    const [{ health }, overwritten] = operand.sources as [Spot, Spot?];
    const [own = health!] = overwritten || health?.unread ? await examine([operand.read()], survey.signal) : [];
    examined.push({ ...operand, health: own });
  }
  return examined;
}

/**
 * What control flow may have handed over as a carried value, latest first. No edge records it, so this is every value of
 * its type that the call was given, or that another graph returned in its last run.
 */
export function handedOver(carried: Spot): Spot[] {
  const named = carried.node.mayHold?.map((port) => spotAt(carried.run, port));
  if (named) return named.filter((candidate) => mayMatch(candidate, carried));
  const { runs } = carried.run.call;
  const earlier = runs.slice(0, runs.indexOf(carried.run));
  const latest = [...new Map(earlier.map((run) => [run.graph, run])).values()];
  latest.sort((a, b) => runs.indexOf(b) - runs.indexOf(a));
  const given = latest.flatMap((run) =>
    run.graph.nodes.flatMap((node) =>
      node.kind === 'input' || node.kind === 'weight' ? spotAt(run, { node, slot: 0 }) : [],
    ),
  );
  return [...latest.flatMap(resultsOf), ...given].filter((candidate) => mayMatch(candidate, carried));
}
