/** Operations that change nothing, or that the compiler fused into their argument's node. */
import type { Option, Traced } from '../../interpret/model';
import { numberOf } from '../../interpret/values';
import { Cost } from '../costs';
import { Evidence } from '../evidence';
import { forwardReaders, type Op } from '../flow';
import { isExpressible, type Search } from '../search';
import { dtypeOf, likeliest, passing } from '../traced';
import { castTarget } from './casts';

/** The options of an operation that left no node of its own, where that is plainly harmless. */
export function vanishedOptions(search: Search, nothingElse: boolean): Option[] {
  const { rule, operation, tensors, stacks } = search;
  const [argument] = tensors;
  if (!argument) return [];
  const numbers = operation.args.map(numberOf);
  const neutral =
    rule?.neutral !== undefined && (numbers[1] === rule.neutral || (rule.anyOrder && numbers[0] === rule.neutral));
  if (neutral && nothingElse && ranWithOtherNumber(search, argument)) return [];
  const unknownCast = rule?.castsTo && !(castTarget(search) && dtypeOf(argument));
  if (tensors.length === 1 && (neutral || unknownCast || rule?.mayVanish)) {
    // A dropout that did run, or a cast, has nodes. Those must then be ruled out by what reads the result.
    const vanished = nothingElse && !hasOwnNode(search);
    const sure = (option: Option): boolean => option.sure && vanished && !hasOwnReader(search, option);
    return argument.options.map((option) => ({
      ...passing(argument, option),
      sure: sure(option),
      cost: nothingElse ? 0 : Cost.vanished,
    }));
  }
  if (!nothingElse) return [];
  // A fused kernel lists the stack of each operator in it, and its result is that of the last.
  return argument.options.flatMap((option) => {
    const { node } = option.held.wire.op;
    const holds = rule?.types?.some(
      (type) => node.type !== type && node.type.toLowerCase().includes(type.toLowerCase()),
    );
    const fused = node.stacks.length > 1 && holds && stacks.evidence(node, operation) >= Evidence.Foreign;
    return fused ? [{ ...passing(argument, option), merged: 'into-argument' as const }] : [];
  });
}

/** A setting may have changed out of our sight. A node of the call's type then stands at its line, or is the only reader. */
function ranWithOtherNumber(search: Search, argument: Traced): boolean {
  const readers = likeliest(argument).flatMap(({ held }) => forwardReaders(held.wire));
  const isLike = (op: Op): boolean =>
    Boolean(search.rule?.types?.includes(op.node.type)) && op.operands.some((wire) => wire.isConstant);
  const free = readers.filter((op) => !search.isClaimed(op));
  const isHere = (op: Op): boolean => search.stacks.evidence(op.node, search.operation) >= Evidence.Site;
  return free.some((op) => isLike(op) && (free.length === 1 || isHere(op)));
}

/** A node that was made here, and that nothing has taken, shows that the call did not vanish. */
const hasOwnNode = (search: Search): boolean =>
  Boolean(search.rule?.mayVanish) &&
  search.flow.ops.some(
    (op) =>
      search.rule?.types?.includes(op.node.type) &&
      isExpressible(op) &&
      !search.isClaimed(op) &&
      search.stacks.evidence(op.node, search.operation) === Evidence.Chain,
  );

const hasOwnReader = (search: Search, option: Option): boolean =>
  search
    .wiresOf(option)
    .some(({ readers }) =>
      readers.some(
        ({ node }) =>
          node.pass === 'forward' &&
          search.stacks.evidence(node, search.operation) === Evidence.Chain &&
          search.rule?.castsTo,
      ),
    );
