/** What the source says of a tensor that the compiler computes in advance, such as `zeros((2, 3))`. */
import type { Dialect, OperatorRule } from '../../../run/dialect';
import type { DType, Shape } from '../../../tensor/types';
import type { Abstract, Arguments, LibraryObject, Operation, Traced, Unknown } from '../../interpret/model';
import { argumentLeaves, isNone, leaves, numberOf } from '../../interpret/values';
import { dtypeOf, shapeOf } from '../traced';
import { resultShape } from './shapes';

type Facts = Pick<Traced, 'shape' | 'dtype' | 'fill'>;

function dtypeGiven(given: Arguments, dialect: Dialect, otherwise: DType | undefined): DType | undefined {
  const named =
    given.keywords.get('dtype') ??
    argumentLeaves(given).find((leaf) => leaf.kind === 'library' || leaf.kind === 'unknown');
  if (!named || isNone(named)) return otherwise;
  return named.kind === 'library' ? dialect.dtype(named.path) : undefined;
}

function sizes(values: readonly Abstract[]): Shape | undefined {
  const numbers = values.flatMap(leaves).map(numberOf);
  const closed = values.every((value) => value.kind !== 'sequence' || !value.open);
  return closed && numbers.every((size) => size !== undefined) ? numbers : undefined;
}

/** A tensor that the set-up made from a number. */
export function constantObject(source: LibraryObject | Unknown, dialect: Dialect): Facts {
  if (!('args' in source)) return {};
  const [first] = source.args;
  if (first?.kind !== 'constant' || dialect.role(source.path) !== 'tensor') return {};
  const natural = typeof first.value === 'boolean' ? 'bool' : first.float ? 'float32' : 'int64';
  return { shape: [], fill: numberOf(first), dtype: dtypeGiven(source, dialect, natural) };
}

export function constantResult(source: Operation, dialect: Dialect, rule?: OperatorRule): Facts {
  if (rule?.form === 'fill') return filled(source, dialect, rule);
  const [first] = source.args;
  const model = first?.kind === 'traced' ? first : undefined;
  const kept = rule?.form === 'view' ? { fill: model?.fill, dtype: model?.dtype } : {};
  return { ...kept, shape: resultShape(rule?.shape, source, model?.shape) };
}

function filled(source: Operation, dialect: Dialect, rule: OperatorRule): Facts {
  const [first, second] = source.args.slice(rule.typeFirst ? 1 : 0);
  const model = first?.kind === 'traced' ? first : undefined;
  const size = model && rule.shape !== 'same' ? second : first;
  const written = rule.fill === undefined ? (source.keywords.get('fill_value') ?? second) : undefined;
  const usual = model ? dtypeOf(model) : written?.kind === 'constant' && !written.float ? undefined : 'float32';
  return {
    shape: model && rule.shape === 'same' ? shapeOf(model) : size && sizes([size]),
    dtype: dtypeGiven(source, dialect, usual),
    fill: rule.fill ?? numberOf(written),
  };
}
