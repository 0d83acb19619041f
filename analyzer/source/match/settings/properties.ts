/** What Python can read of a tensor at compile time. */
import { elementCount } from '../../../tensor/types';
import type { Abstract, Traced } from '../../interpret/model';
import { constant, sequence, unknown } from '../../interpret/values';
import { dtypeOf, shapeOf } from '../traced';

/** Absent for any other name. */
export function propertyOf(tensor: Traced, name: string): Abstract | undefined {
  const [shape, dtype] = [shapeOf(tensor), dtypeOf(tensor)];
  switch (name) {
    case 'shape': {
      const sizes = shape?.map((size) => constant(size));
      return sizes ? sequence('tuple', sizes) : unknown();
    }
    case 'ndim':
      return shape ? constant(shape.length) : unknown();
    case 'size':
      return shape ? constant(elementCount(shape)) : unknown();
    case 'dtype':
      return dtype ? { kind: 'library', path: dtype } : unknown();
    default:
      return undefined;
  }
}
