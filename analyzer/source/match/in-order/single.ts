/** Of the nodes that fit an operator, the next that Python made is this one, and the rest belong to later expressions. */
import { countWhile } from '../../../common/search';
import type { OperatorRule } from '../../../run/dialect';
import type { Option } from '../../interpret/model';
import { Evidence } from '../evidence';
import type { Op, Wire } from '../flow';
import { ofTargetType } from '../options/casts';
import { matchSingle } from '../options/single';
import { hasLost, type Search } from '../search';
import { matchInOrder } from './calls';

const NEAR_READERS = 32;

const idOf = ({ held }: Option): number => held.wire.op.id;

const hasFewReaders = ({ readers }: Wire): boolean => readers.length <= NEAR_READERS;

/** A tensor that a loop reads in each turn has a reader for each, and only the next few are worth a first look. */
function nearReaders(search: Search, wire: Wire): readonly Op[] {
  const { readers } = wire;
  if (hasFewReaders(wire)) return readers;
  const near: Op[] = [];
  for (let i = countWhile(readers, ({ id }) => id < search.reached); readers[i] && near.length < NEAR_READERS; i++) {
    if (!search.isClaimed(readers[i]!)) near.push(readers[i]!);
  }
  return near;
}

function next(search: Search, rule: OperatorRule, allowLost: boolean): Option[] {
  const evidence = ({ node }: Op): Evidence => search.stacks.evidence(node, search.operation);
  const mayTake = (op: Op): boolean => evidence(op) >= Evidence.Site && !search.isClaimed(op);
  const ahead = (readersOf?: (wire: Wire) => readonly Op[]): Option[] =>
    matchSingle(search, rule, allowLost, mayTake, readersOf)
      .options.filter((option) => idOf(option) >= search.reached)
      .sort((a, b) => idOf(a) - idOf(b));
  // Library code may have run the same line earlier, under other callers.
  const isOwn = ({ held }: Option): boolean => evidence(held.wire.op) === Evidence.Chain;
  const wires: Wire[] = [];
  const near = ahead((wire) => (wires.push(wire), nearReaders(search, wire)));
  const options = near.some(isOwn) || wires.every(hasFewReaders) ? near : ahead();
  const own = options.find(isOwn);
  return own ? [own] : options.slice(0, 1);
}

export function findSingle(search: Search, rule: OperatorRule, allowLost: boolean): Option[] {
  const [found] = ofTargetType(search, next(search, rule, allowLost));
  if (!found) return allowLost !== hasLost(search) || rule.castsTo ? [] : matchInOrder(search);
  // A guess at a lost argument can fit the node of a later turn, while this turn's node reads something else.
  const [earliest] = !allowLost && hasLost(search) ? next(search, rule, true) : [];
  return earliest && idOf(earliest) < idOf(found) ? [] : [found];
}
