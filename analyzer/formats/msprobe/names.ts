/** What a record's name says: `Cell.block.fc.Dense.forward.0`, `Tensor.__add__.3.backward`, `Primitive.mul.Mul.0.forward`. */
import { operatorRule } from '../mindspore/dialect/operators';

export interface CallName {
  readonly isCell: boolean;
  readonly isBackward: boolean;
  /** The cell's class, or the API's last name. */
  readonly callee: string;
  /** The attributes that lead to a cell. */
  readonly path: readonly string[];
  /** Which call of that callee it is in the step, from 0. */
  readonly number: number;
  /** The operator that a compiled graph would have for it. */
  readonly type: string;
  /** As in `1 - x`, whose record has `x` first. */
  readonly isReflected: boolean;
}

const CELL = /^(?:Cell|Module)\.(?:(.+)\.)?(\w+)\.(forward|backward)\.(\d+)$/;
const API = /^(\w+)\.(?:.+\.)?(\w+)\.(\d+)\.(forward|backward)$/;
const OPERATOR_METHOD = /^__([ir]?)(add|sub|mul|truediv|floordiv|mod|pow|matmul|and|or|xor)__$/;

const pascalCase = (name: string): string => name.replace(/(?:^|_)+(.?)/g, (_, letter: string) => letter.toUpperCase());

export function parseName(name: string): CallName | undefined {
  const [, path, className, cellPass, cellNumber] = CELL.exec(name) ?? [];
  const [, family, api, apiNumber, apiPass] = API.exec(name) ?? [];
  const callee = className ?? api;
  if (!callee) return undefined;
  const [, variant, plain = callee] = OPERATOR_METHOD.exec(callee) ?? [];
  const rule = operatorRule({ name: plain });
  const isOneOperator = family !== 'Primitive' && (rule?.form === 'single' || rule?.form === 'binary');
  return {
    isCell: className !== undefined,
    isBackward: (cellPass ?? apiPass) === 'backward',
    callee: plain,
    path: path?.split('.') ?? [],
    number: Number(cellNumber ?? apiNumber),
    type: (isOneOperator && rule.types?.[0]) || pascalCase(plain),
    isReflected: variant === 'r',
  };
}

export const forwardName = (name: string): string => name.replace(/\.backward(?=(\.\d+)?$)/, '.forward');

/** For the record of the gradients of a cell's weights, the name of the backward call that gave them. */
export function makerOfGradients(name: string): string | undefined {
  const [, cell, number = 0] = /^(.+)\.parameters_grad(?:\.(\d+))?$/.exec(name) ?? [];
  return cell && `${cell}.backward.${number}`;
}
