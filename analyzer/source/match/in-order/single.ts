/** Of the nodes that fit an operator, the next that Python made is this one, and the rest belong to later expressions. */
import type { OperatorRule } from '../../../run/dialect';
import type { Option } from '../../interpret/model';
import { Evidence } from '../evidence';
import type { Op } from '../flow';
import { ofTargetType } from '../options/casts';
import { matchSingle } from '../options/single';
import { hasLost, type Search } from '../search';
import { matchInOrder } from './calls';

const idOf = ({ held }: Option): number => held.wire.op.id;

function next(search: Search, rule: OperatorRule, allowLost: boolean): Option[] {
  const evidence = ({ node }: Op): Evidence => search.stacks.evidence(node, search.operation);
  const { options } = matchSingle(
    search,
    rule,
    allowLost,
    (op) => evidence(op) >= Evidence.Site && !search.isClaimed(op),
  );
  const ahead = options.filter((option) => idOf(option) >= search.reached).sort((a, b) => idOf(a) - idOf(b));
  // Library code may have run the same line earlier, under other callers.
  const own = ahead.find(({ held }) => evidence(held.wire.op) === Evidence.Chain);
  return own ? [own] : ahead.slice(0, 1);
}

export function findSingle(search: Search, rule: OperatorRule, allowLost: boolean): Option[] {
  const [found] = ofTargetType(search, next(search, rule, allowLost));
  if (!found) return allowLost !== hasLost(search) || rule.castsTo ? [] : matchInOrder(search);
  // A guess at a lost argument can fit the node of a later turn, while this turn's node reads something else.
  const [earliest] = !allowLost && hasLost(search) ? next(search, rule, true) : [];
  return earliest && idOf(earliest) < idOf(found) ? [] : [found];
}
