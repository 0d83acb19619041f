/** The operations that are known to give one tensor, and what they keep of its type and size. */
import {
  argument,
  type Arguments,
  dtypeOf,
  isVariable,
  literalOf,
  type Tensor,
  UNKNOWN,
  type Value,
} from '../model/values';

const words = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

/** By the lower-case name of a method, function, operator or cell. */
const ELEMENTWISE = words(`abs exp log sqrt square tanh sigmoid relu gelu silu softmax neg sin cos clip clamp copy
  add sub mul div pow maximum minimum dropout2d batchnorm1d batchnorm2d layernorm identity`);
const REDUCING = words('sum mean prod all any max min argmax argmin norm');
const RESHAPING = words(`reshape view transpose permute flatten squeeze unsqueeze expand_dims swapaxes matmul
  dense conv1d conv2d conv3d avgpool2d embedding reducesum reducemean reduce_sum reduce_mean`);
const CASTS: Readonly<Record<string, string>> = { float: 'float32', half: 'float16', int: 'int32', long: 'int64' };
/** Methods that no common Python object but a tensor or an array has. */
export const TENSOR_ONLY = words('sum mean astype asnumpy reshape transpose squeeze unsqueeze expand_dims abs any all');

/** Whether it has more than one element, where that is plain to see. */
function hasMany(data: Value | undefined): boolean | undefined {
  if (data?.kind === 'tensor') return data.many;
  if (data?.kind === 'scalar') return false;
  if (data?.kind === 'sequence')
    return (data.exact && data.items.length > 1 && data.items.every(isNumber)) || undefined;
  if (data?.kind !== 'made') return undefined;
  const [first] = data.args.positional;
  if (/^numpy\.(as)?array$/.test(data.by)) return hasMany(first);
  if (/^numpy\.random\.randn?$/.test(data.by)) return holdsMany(data.args.positional);
  return /^numpy\.(ones|zeros|full)$/.test(data.by) ? shapeHoldsMany(first) : undefined;
}

const isNumber = (value: Value): boolean => value.kind === 'scalar' || hasMany(value) !== undefined;

function holdsMany(sizes: readonly Value[]): true | undefined {
  return sizes.reduce((count, size) => count * Number(literalOf(size)), 1) > 1 || undefined;
}

const shapeHoldsMany = (shape: Value | undefined): true | undefined =>
  shape?.kind === 'sequence' ? (shape.exact ? holdsMany(shape.items) : undefined) : shape && holdsMany([shape]);

/** `Tensor(data, dtype)`. */
export function makeTensor(args: Arguments): Tensor {
  const [data = UNKNOWN] = args.positional;
  const given = argument(args, 1, 'dtype');
  const inherited =
    data.kind === 'made' ? dtypeOf(data.args.keywords.get('dtype') ?? data.args.positional[1]) : undefined;
  return { kind: 'tensor', variable: isVariable(data), dtype: given ? dtypeOf(given) : inherited, many: hasMany(data) };
}

export function methodResult(tensor: Tensor, name: string, args: Arguments): Value {
  const { variable, dtype, many } = tensor;
  const hasArguments = args.open || args.positional.length + args.keywords.size > 0;
  if (name === 'astype' || name === 'to' || name === 'cast') {
    return { kind: 'tensor', variable, many, dtype: dtypeOf(argument(args, 0, 'dtype')) };
  }
  if (Object.hasOwn(CASTS, name)) return { kind: 'tensor', variable, many, dtype: CASTS[name] };
  if (name === 'asnumpy' || name === 'numpy') return variable ? { kind: 'unknown', extractedBy: name } : UNKNOWN;
  const kept = dtype?.includes('float') && !hasArguments ? dtype : undefined;
  if (ELEMENTWISE.has(name)) return { kind: 'tensor', variable, many: many || undefined, dtype: kept };
  if (REDUCING.has(name)) {
    // With an axis, `max` and `min` can give a pair.
    if (hasArguments) return name === 'max' || name === 'min' ? UNKNOWN : { kind: 'tensor', variable };
    return { kind: 'tensor', variable, many: false, dtype: /^(sum|mean|max|min)$/.test(name) ? kept : undefined };
  }
  return RESHAPING.has(name) ? { kind: 'tensor', variable } : UNKNOWN;
}

/** The result of a function, operator or cell of the framework, where it is known. */
export function operatorResult(dotted: string, args: Arguments): Value | undefined {
  if (!/^mindspore\.(ops|mint|nn|numpy)\./.test(dotted)) return undefined;
  const name = dotted.slice(dotted.lastIndexOf('.') + 1).toLowerCase();
  const [first, ...rest] = args.positional;
  if (/\.(ones|zeros)$/.test(dotted)) return { kind: 'tensor', variable: false, many: shapeHoldsMany(first) };
  const tensor = first?.kind === 'unknown' && first.input ? ({ kind: 'tensor', variable: true } as const) : first;
  if (tensor?.kind !== 'tensor' || /^(max|min)$/.test(name)) return undefined;
  if (name !== 'cast' && !ELEMENTWISE.has(name) && !REDUCING.has(name) && !RESHAPING.has(name)) return undefined;
  // A cast also takes a Python number, and an operator object has options that are not seen here.
  if (name === 'cast' && tensor !== first) return undefined;
  const result = methodResult(tensor, name, { ...args, positional: rest });
  return result.kind === 'tensor' && name !== 'cast' ? { ...result, dtype: undefined } : result;
}
