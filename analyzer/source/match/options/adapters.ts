/** The nodes that the compiler puts around an operator, which no expression of the user's stands for. */
import type { Option } from '../../interpret/model';
import { Evidence } from '../evidence';
import type { Op } from '../flow';
import { isExpressible, type Search } from '../search';
import { isNumber } from '../settings/checks';

/** Whether an op only makes its first operand fit the operation that is searched for. */
export function adapts(search: Search, op: Op): boolean {
  const { dialect, stacks, operation } = search;
  if (dialect.isAdapter(op.node.type)) return stacks.evidence(op.node, operation) !== Evidence.Elsewhere;
  // An in-place sum first scales its second operand, by 1 unless the user says otherwise.
  const factor = op.operands[1];
  const scales = factor?.isConstant && dialect.operator({ name: '__mul__' })?.types?.includes(op.node.type);
  return Boolean(scales && isNumber(search, factor, 1) && stacks.evidence(op.node, operation) >= Evidence.Site);
}

/** Where a device lacks a kernel for a type, the compiler casts to another type before the node and back after it. */
export function withCastBack({ dialect, stacks, operation }: Search, option: Option): Option {
  const { wire } = option.held;
  const cast = wire.op.operands
    .map(({ base }) => base.op)
    .find(
      ({ node, operands, outputs }) =>
        dialect.isAdapter(node.type) && !node.stacks.length && operands[0]?.dtype !== outputs[0]?.dtype,
    );
  const [only, other] = wire.readers.filter(isExpressible);
  const back = only?.outputs[0];
  if (!cast || !back || other || only.node.type !== cast.node.type || back.dtype !== cast.operands[0]?.dtype)
    return option;
  if (stacks.evidence(only.node, operation) < Evidence.None) return option;
  return { ...option, held: { ...option.held, wire: back }, ops: [...option.ops, only] };
}
