import { pythonRange } from '../../../analyzer/python/constants';
import { field, findAll, isTarget, type Node } from '../../../analyzer/python/tree';
import { type Frame, least, ONLY_PARSED, PERHAPS_INFERRED, REACHED } from '../model/frame';
import { anyOf, type Binding, literalOf, UNKNOWN, type Value } from '../model/values';
import { checkUnrolling } from '../rules/branches';
import { assign } from './assignment';
import { walkCondition } from './branches';

const COUNTER: Value = { kind: 'scalar', type: 'int', counter: true };

/** What is known of every item of an iterable. */
export function itemOf(source: Value): Value {
  if (source.kind === 'sequence') return source.type === 'dict' ? UNKNOWN : anyOf(source.items);
  if (source.kind !== 'made') return UNKNOWN;
  if (source.by === 'builtins.range') return COUNTER;
  if (source.by !== 'builtins.enumerate') return UNKNOWN;
  const items = [COUNTER, itemOf(source.args.positional[0] ?? UNKNOWN)];
  return { kind: 'sequence', type: 'tuple', items, exact: true, madeInGraph: true };
}

function turnsOf(source: Value): number | undefined {
  if (source.kind === 'sequence' && source.exact && source.items.length === 0) return 0;
  if (source.kind !== 'made' || source.by !== 'builtins.range' || source.args.open) return undefined;
  return pythonRange(source.args.positional.map((bound) => Number(literalOf(bound))))?.length;
}

/** What stays true of a name that some turn assigns. */
const widened = (binding: Binding): Binding =>
  binding.kind === 'tensor'
    ? { kind: 'tensor', variable: binding.variable }
    : binding.kind === 'flawed'
      ? binding
      : UNKNOWN;

export function walkLoop(frame: Frame, node: Node): void {
  const { scope, reach, underVariable } = frame;
  const source = frame.evaluate(field(node, 'right'));
  const assigned = new Set(findAll(node, (inner) => inner.name !== '' && isTarget(inner)).map(({ name }) => name));
  for (const [name, binding] of scope.variables) if (assigned.has(name)) scope.variables.set(name, widened(binding));
  const before = new Map(scope.variables);
  const turns = turnsOf(source);
  frame.branched = true;
  frame.loops.push(turns);

  let entry = turns === 0 ? ONLY_PARSED : REACHED;
  if (node.type === 'for_statement') {
    checkUnrolling(frame, node, source, turns);
    assign(frame, field(node, 'left'), itemOf(source));
  } else {
    const { known, variable } = walkCondition(frame, field(node, 'condition'));
    frame.underVariable ||= variable;
    entry = known === false ? ONLY_PARSED : known || variable ? REACHED : PERHAPS_INFERRED;
  }
  frame.within(entry, () => frame.walkBlock(field(node, 'body')));
  frame.loops.pop();
  frame.underVariable = underVariable;

  for (const [name, binding] of scope.variables) {
    const old = before.get(name);
    if (old === binding && !assigned.has(name)) continue;
    if (old?.kind === 'flawed') scope.variables.set(name, old);
    else if (old || !frame.inGraph) scope.variables.set(name, old?.kind === binding.kind ? widened(binding) : UNKNOWN);
    else {
      const reason = `\`${name}\` is first assigned in the loop on line ${frame.file.place(node).line}`;
      scope.variables.set(name, { kind: 'flawed', code: 'GS116', reason });
    }
  }
  const otherwise = field(field(node, 'alternative'), 'body');
  frame.within(PERHAPS_INFERRED, () => frame.walkBlock(otherwise));
  if (findAll(node, ({ type }) => type === 'return_statement').length > 0) frame.reach = least(reach, PERHAPS_INFERRED);
}
