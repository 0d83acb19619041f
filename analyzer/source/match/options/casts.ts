/** Operations that convert their argument to another type. */
import type { Shape } from '../../../tensor/types';
import type { Option } from '../../interpret/model';
import type { Search } from '../search';
import { dtypeOf, shapeOf } from '../traced';

export function castTarget({ rule, operation, dialect }: Search): string | undefined {
  if (rule?.castsTo !== 'argument') return rule?.castsTo;
  const given = operation.args[1] ?? operation.keywords.get('dtype');
  if (given?.kind === 'traced') return dtypeOf(given);
  return given?.kind === 'library'
    ? dialect.dtype(given.path)
    : given?.kind === 'constant'
      ? dialect.dtype(String(given.value))
      : undefined;
}

export function ofTargetType(search: Search, options: readonly Option[]): Option[] {
  const wanted = castTarget(search);
  return options.filter((option) => !wanted || option.held.wire.dtype === wanted);
}

/** The argument's shape, if the operation converts it to the type that it has. */
export function shapeOfIdleCast(search: Search): Shape | undefined {
  const [[first], wanted] = [search.operation.args, castTarget(search)];
  return wanted && first?.kind === 'traced' && wanted === dtypeOf(first) ? shapeOf(first) : undefined;
}
