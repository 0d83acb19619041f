/** Operations that give their argument's elements another shape. */
import { elementCount, sameShape } from '../../../tensor/types';
import type { Option, Traced } from '../../interpret/model';
import { Evidence } from '../evidence';
import type { Op } from '../flow';
import type { Search } from '../search';
import { resultShape } from '../settings/shapes';
import { passing } from '../traced';

/** The argument's elements, in the shape that the source or else the graph gives. */
export function viewOptions(search: Search, argument: Traced, mayBeOwn: (view: Op) => boolean): Option[] {
  const { rule, operation, stacks } = search;
  return argument.options.flatMap((option) => {
    const { wire, shape = wire.shape && [elementCount(wire.shape)] } = option.held;
    const needsShape = rule?.shape !== 'reshape' && rule?.shape !== 'reshape-as' && !option.held.shape;
    const written = needsShape ? undefined : resultShape(rule?.shape, operation, shape);
    const recorded = wire.views.filter(
      (view) =>
        view.node.pass === 'forward' && stacks.evidence(view.node, operation) === Evidence.Chain && mayBeOwn(view),
    );
    const [only, ...more] = recorded.map((view) => view.outputs[0]?.shape);
    const agreed =
      only && rule?.shape !== 'same' && more.every((other) => other && sameShape(other, only)) ? only : undefined;
    const result = written ?? agreed;
    return wire.fits(result) ? [{ ...passing(argument, option), held: { wire, shape: result } }] : [];
  });
}
