/**
 * Finds an operation in a dump that logs calls and leaves some out. Such a graph's edges are inferred, so they decide
 * nothing here: the call is the next one at its line, if that one has its name and can have had its arguments.
 */
import type { Option, Traced, Use } from '../../interpret/model';
import { lastName } from '../../interpret/values';
import { plainName } from '../evidence';
import type { Op, Wire } from '../flow';
import { atSite, matchInOrder } from '../in-order/calls';
import type { Search } from '../search';

function bearsName({ operation: { name, object } }: Search, { node: { callee, scope } }: Op): boolean {
  if (object?.kind === 'unknown') return Boolean(callee?.isCell) && scope.at(-1)?.name === object.owners.at(-1)?.name;
  const wanted = object?.kind === 'object' ? lastName(object.path) : name.replace(/^__i(?!nvert)/, '');
  return plainName(wanted) === plainName(callee?.name ?? '');
}

/** Absent if an argument that is known is not among the operands. */
function usesOf({ tensors, operation }: Search, op: Op): Map<Traced, Use> | undefined {
  const given = op.operands.slice(0, op.node.callee?.arguments).filter(({ op: { node } }) => node.kind !== 'constant');
  if (tensors.length === 0 && given.length > 0 && !operation.object) return undefined;
  const isPositional =
    tensors.length === given.length &&
    [...operation.keywords.values()].filter(({ kind }) => kind === 'traced').length < 2;
  const holds = ({ base }: Wire, { held, sure }: Option): boolean =>
    base === held.wire ||
    (sure &&
      Boolean(base.op.node.mayHold?.some(({ node, slot }) => node === held.wire.op.node && slot === held.wire.slot)));
  const uses = new Map<Traced, Use>();
  for (const [position, tensor] of tensors.entries()) {
    const operands = isPositional ? given.slice(position, position + 1) : given;
    const fitting = tensor.options.filter((option) => operands.some((operand) => holds(operand, option)));
    const [operand] = isPositional ? operands : [];
    if (fitting.length > 0) uses.set(tensor, { fitting: new Set(fitting), operand });
    else if (tensor.open) uses.set(tensor, { operand, exact: isPositional });
    else if (!operands.some((wire) => tensor.options.some(({ held }) => wire.fits(held.shape)))) return undefined;
  }
  return uses;
}

/** Without a record of the layer itself, its last operator gave its result only if later code reads that. */
function fromParts(search: Search): Option[] {
  const isRead = ({ held, ops }: Option): boolean =>
    held.wire.readers.some((reader) => reader.node.pass === 'forward' && !ops.includes(reader));
  return matchInOrder(search).filter((option) => option.sure && !option.isOneOf && isRead(option));
}

export function matchLogged(search: Search): Option[] {
  const isDirect = ({ node }: Op): boolean => search.stacks.entered(node, search.operation.site).length === 0;
  const ops = atSite(search).filter(({ node }) => node.callee);
  // The user's own cells are stepped through, and their records are passed over.
  const op = ops.find((one) => isDirect(one) && (bearsName(search, one) || !one.node.callee?.isCell));
  if (!op || !bearsName(search, op)) return ops[0] && !isDirect(ops[0]) ? fromParts(search) : [];
  const [wire] = op.outputs;
  const uses = usesOf(search, op);
  if (!wire || !uses || op.node.callee?.isIrregular) return [];
  const own = ops.slice(0, ops.indexOf(op) + 1).filter((one) => one === op || !isDirect(one));
  return [{ held: { wire, shape: wire.shape }, ops: own, uses, cost: 0, sure: true, onSite: true }];
}
