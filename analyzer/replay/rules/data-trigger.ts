/** Breakpoints on a variable or a weight. */
import { UserError } from '../../common/errors';
import type { Program } from '../../source/program';
import { checkValue, parseWatchpoint } from '../../watch';
import { startsFunction } from '../frame';
import { stopFor } from '../locate';
import type { Position } from '../position';
import { madeBy, operandsOf } from '../values';
import { byPosition, nodeTrigger, valueSite, weightSites } from './node-trigger';
import type { Site, Trigger } from './trigger';

export type DataSubject =
  | { readonly kind: 'weight' | 'node'; readonly name: string }
  | { readonly kind: 'variable'; readonly name: string; readonly function: string; readonly file: string };

export type Access = 'read' | 'write' | 'readWrite';

const REASON = 'data breakpoint';
const IDENTICAL = parseWatchpoint('tensor_not_changed(rtol=0, atol=0)');

/** Each statement that gives the variable a value. An argument gets its value at the function's first statement. */
function variableSites(position: Position, subject: DataSubject & { kind: 'variable' }): Site[] {
  const { visit, pass } = position.moment;
  if (pass !== 'forward' || visit?.functionName !== subject.function || visit.location.file !== subject.file) return [];
  const { name } = subject;
  const isArgument = () => visit.before.names().includes(name) && startsFunction(position);
  const made = madeBy(visit).find((one) => one.name === name)?.value;
  const values = [isArgument() ? visit.before.lookup(name) : undefined, made];
  return values.flatMap((value) => (value ? valueSite(position, { name, value }) : []));
}

function weightTrigger(program: Program, name: string, access: Access): Trigger {
  const graphs = program.run.ranks.flatMap((rank) => rank.graphs());
  if (!graphs.some(({ nodes }) => nodes.some((node) => node.kind === 'weight' && node.name === name))) {
    throw new UserError(`The dump has no weight named ${name}.`);
  }
  const updatesAt = byPosition((plan) => weightSites(program, plan, (weight) => weight.name === name));
  const readsAt = byPosition((plan) =>
    plan.kernels().flatMap(({ moment }) =>
      moment.launches.flatMap((launch) => {
        const slot = launch.node.operands.findIndex(({ node }) => node.kind === 'weight' && node.name === name);
        const position = slot >= 0 && stopFor(program, plan, launch);
        return position ? valueSite(position, { name, value: operandsOf(launch)[slot]! }) : [];
      }),
    ),
  );
  return {
    reason: REASON,
    label: name,
    sitesAt: (position) => [
      ...(access === 'write' ? [] : readsAt(position)),
      ...(access === 'read' ? [] : updatesAt(position)),
    ],
  };
}

/** Leaves out the sites at which the value is known to be the same as before. */
const whenChanged = (trigger: Trigger): Trigger => ({
  ...trigger,
  async sitesAt(position, cancellation) {
    const changed = [];
    for (const site of await trigger.sitesAt(position, cancellation)) {
      const { outcome } = await checkValue(IDENTICAL, site.values()[0]!.value, cancellation.signal);
      const isUpdate = site.position.moment.launches.some(({ node }) => node.overwrites.length > 0);
      if (outcome === 'clear' || (outcome !== 'hit' && isUpdate)) changed.push(site);
    }
    return changed;
  },
});

/** With a condition, a weight is tested after every step, whether or not it changed. */
export function dataTrigger(program: Program, subject: DataSubject, access: Access, hasCondition: boolean): Trigger {
  if (subject.kind === 'node') return nodeTrigger(program, subject.name, REASON);
  if (subject.kind !== 'variable') {
    const trigger = weightTrigger(program, subject.name, access);
    return access === 'write' && !hasCondition ? whenChanged(trigger) : trigger;
  }
  if (!program.sources().some(({ localPath }) => localPath === subject.file)) {
    throw new UserError(`${subject.file} is not among the sources of this dump.`);
  }
  const label = `${subject.name} in ${subject.function}`;
  return { reason: REASON, label, sitesAt: (position) => variableSites(position, subject) };
}
