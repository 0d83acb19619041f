/** Breakpoints on nodes of the graph. */
import { UserError } from '../../common/errors';
import { groupBy } from '../../common/collections';
import { type GraphNode, isOperator } from '../../run/graph';
import type { Launch, Run } from '../../run/run';
import type { Program } from '../../source/program';
import { portValue } from '../../source';
import { weightsIn } from '../../watch/subjects';
import { stopFor } from '../locate';
import type { Position, StepPlan } from '../position';
import { namedOutputs, type NamedValue, scopeOf } from '../values';
import type { Site, Trigger } from './trigger';

/** A site at which `result` is the given value. */
export const valueSite = (position: Position, named: NamedValue): Site => ({
  position,
  scope: scopeOf({ position, visit: position.moment.visit }, 'after', () => named.value),
  values: () => [named],
});

/** One site for each of the operator's results. The first stands for the operator itself. */
export const operatorSites = (position: Position, launch: Launch): Site[] =>
  namedOutputs(launch).map((output, slot) => ({ ...valueSite(position, output), launches: slot ? [] : [launch] }));

/** Finds a step's sites in one go, and hands them out position by position. */
export function byPosition(sitesIn: (plan: StepPlan) => Site[]): (position: Position) => Site[] {
  const known = new WeakMap<StepPlan, Map<number, Site[]>>();
  return ({ plan, index }) => {
    const sites = known.get(plan) ?? groupBy(sitesIn(plan), ({ position }) => position.index);
    known.set(plan, sites);
    return sites.get(index) ?? [];
  };
}

/** A weight as the step leaves it, at its last update, or at its first reader if nothing updates it. */
export function weightSites(program: Program, plan: StepPlan, wanted: (weight: GraphNode) => boolean): Site[] {
  return weightsIn(plan.step).flatMap((subject) => {
    const { run, port, operator } = subject;
    const position = wanted(port.node) && stopFor(program, plan, { run, node: operator });
    if (!position) return [];
    const previous = () => ({ kind: 'tensor' as const, read: () => subject.previous() });
    const value = Object.assign(portValue(run, port), { read: () => subject.current(), previous });
    return valueSite(position, { name: port.node.name, value });
  });
}

function compile(pattern: string, flags?: string): RegExp {
  try {
    return new RegExp(pattern, flags);
  } catch (error) {
    throw new UserError(`${(error as Error).message}.`);
  }
}

/** The first reading of the text that fits any node: a full name, an operator type, part of a name, or a regex. */
function matcher(run: Run, text: string): (node: GraphNode) => boolean {
  const canStop = (node: GraphNode) => isOperator(node) || node.kind === 'weight' || node.kind === 'input';
  const nodes = run.ranks.flatMap((rank) => rank.graphs().flatMap((graph) => graph.nodes.filter(canStop)));
  const [, pattern, flags] = /^\/(.+)\/(i?)$/s.exec(text) ?? [];
  const literally: ((node: GraphNode) => boolean)[] = [
    ({ name }) => name === text,
    ({ type }) => type.toLowerCase() === text.toLowerCase(),
    ({ name }) => name.includes(text),
  ];
  let fits = pattern === undefined ? literally.find((test) => nodes.some(test)) : undefined;
  if (!fits) {
    const regex = compile(pattern ?? text, flags);
    fits = ({ name, type }) => regex.test(name) || regex.test(type);
  }
  if (!nodes.some(fits)) throw new UserError(`No node of the dump has a name or an operator type that fits ${text}.`);
  return (node) => canStop(node) && fits(node);
}

/** Throws a UserError if the text fits no node. */
export function nodeTrigger(program: Program, text: string, reason = 'function breakpoint'): Trigger {
  const wanted = matcher(program.run, text);
  const sitesAt = byPosition((plan) => {
    const launches = plan.step.calls
      .flatMap(({ runs }) => runs)
      .flatMap((run) =>
        run.graph.nodes.flatMap((node) => (node.kind !== 'weight' && wanted(node) ? { run, node } : [])),
      );
    const operators = launches.flatMap((launch) => {
      const position = stopFor(program, plan, launch);
      return position ? operatorSites(position, launch) : [];
    });
    return [...operators, ...weightSites(program, plan, wanted)];
  });
  return { reason, label: text, sitesAt };
}
