/** A function of the framework that picks among the user's functions by the types of its arguments. */
import type { Expression } from '../../python/ast';
import { evaluate } from './expressions';
import type { Abstract, Arguments, Frame, LibraryObject, Site } from './model';
import { keyText } from './values';

/** Notes a function under a decorator such as `@scale.register("Number", "Tensor")`. */
export function registerOverload(decorator: Expression, overload: Abstract, frame: Frame): void {
  if (decorator.kind !== 'call' || decorator.callee.kind !== 'attribute') return;
  const owner = evaluate(decorator.callee.object, frame);
  if (owner.kind !== 'object' || frame.machine.dialect.role(owner.path) !== 'overloads') return;
  const types = decorator.args.map(({ value }) => keyText(evaluate(value, frame)) ?? '');
  frame.machine.journal.set(owner.attributes, types.join(), overload);
}

/** Absent unless exactly one can take the arguments. */
export function chooseOverload(
  { path, attributes }: LibraryObject,
  { args }: Arguments,
  { frame }: Site,
): Abstract | undefined {
  const { dialect, tracer } = frame.machine;
  const mayTake = (type: string, given: Abstract): boolean => {
    const arg = tracer?.lift(given) ?? given;
    const takesTensor = dialect.role(`${path}.${type}`) === 'tensor';
    if (type === '' || arg.kind === 'unknown' || (arg.kind === 'traced' && arg.mayBeConstant)) return true;
    return arg.kind !== 'sequence' && takesTensor === (arg.kind === 'traced');
  };
  const [only, other] = [...attributes].filter(([signature]) => {
    const types = signature.split(',');
    return types.length === args.length && args.every((arg, i) => mayTake(types[i] ?? '', arg));
  });
  return other ? undefined : only?.[1];
}
