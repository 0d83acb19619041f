/** SYNTHETIC graphs, for sizes that no recorded dump has. They are made by the builder that reads real `.pb` files. */
import { buildGraph } from '../../analyzer/formats/mindspore/graph/build';
import { StackParser } from '../../analyzer/formats/mindspore/graph/stacks';

const TYPES = ['MatMul', 'Add', 'ReLU', 'Mul', 'Tanh', 'Sub', 'Sigmoid'];
const TENSOR = { tensor: { code: 11, shape: { dimensions: [{ size: 4 }, { size: 8 }] } } };

/** The same numbers from 0 to 1 in every run. */
function randomNumbers(): () => number {
  let state = 1;
  return () => (state = (state * 48271) % 0x7fffffff) / 0x7fffffff;
}

/** `describe` gives each node's scope, and the numbers of its inputs. -1 is the graph's input. */
function graphOf(size: number, describe: (index: number, random: () => number) => { scope: string; inputs: number[] }) {
  const random = randomNumbers();
  const nodes = Array.from({ length: size }, (_, index) => {
    const { scope, inputs } = describe(index, random);
    return {
      name: String(index),
      // Random types leave few repeats to fold.
      operator: TYPES[Math.floor(random() * TYPES.length)],
      scope,
      type: TENSOR,
      inputs: [...new Set(inputs)].map((input) => ({ name: input < 0 ? 'x' : String(input) })),
    };
  });
  const record = {
    name: 'synthetic',
    parameters: [{ name: 'x', type: TENSOR }],
    nodes,
    outputs: [{ name: String(size - 1) }],
  };
  return buildGraph(0, record, new StackParser(), () => 'input');
}

/** Ten cells in each cell, down to ten operators, with a skip connection around each ten. */
export const nestedGraph = (size: number) =>
  graphOf(size, (index) => {
    const digits = [...String(index).padStart(String(size - 1).length, '0')].slice(0, -1);
    const cells = digits.map((digit, depth) => `cell${digit}-Level${depth}`);
    return { scope: ['Default', ...cells].join('/'), inputs: index % 10 === 9 ? [index - 1, index - 10] : [index - 1] };
  });

/** One scope, in which each operator reads two of the last few. */
export const flatGraph = (size: number) =>
  graphOf(size, (index, random) => ({
    scope: 'Default',
    inputs: [0, 1].map(() => Math.max(-1, index - 1 - Math.floor(random() * 6))),
  }));

export const chainGraph = (size: number) => graphOf(size, (index) => ({ scope: 'Default', inputs: [index - 1] }));

/** `side` cells abreast, each a chain of `side` operators, so that all of it fits a window when it is open. */
export const gridGraph = (side: number) =>
  graphOf(side * side, (index) => ({
    scope: `Default/column${Math.floor(index / side)}-Column`,
    inputs: [index % side === 0 ? -1 : index - 1],
  }));
