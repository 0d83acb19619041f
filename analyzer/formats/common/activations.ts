/** The frameworks give their activation functions the same names, but for case and a few affixes. */
import type { Activation } from '../../run/arithmetic';

const OTHERS = /^((fast)?gelu|[cs]?elu|h(sigmoid|swish)|(leaky|p)relu|logsigmoid|(log)?softmax|silu|mish|softplus)$/;

export function activationOf(type: string): Activation | undefined {
  const name = type.toLowerCase().replace(/^inplace|ext$/g, '');
  if (name === 'tanh' || name === 'sigmoid') return name;
  if (/^relu(6|v2)?$/.test(name)) return 'relu';
  return OTHERS.test(name) ? 'other' : undefined;
}
