/** The JSON that makes MindSpore dump. The framework aborts training over any mistake in it. */
import { UserError } from '../../common/errors';
import { type Selection, stepSpans } from '../options';

export const isDumpPath = (folder: string): boolean => /^\/[\w/-]*$/.test(folder);

const DEVICES = Array.from({ length: 16 }, (_, id) => id);
const STATISTICS = [
  'max',
  'min',
  'avg',
  'l2norm',
  'nan count',
  'negative inf count',
  'positive inf count',
  'zero count',
];

function iterations(steps: string): string {
  if (steps.trim() === 'all') return 'all';
  return stepSpans(steps)
    .map(([from, to]) => (from === to ? `${from}` : `${from}-${to}`))
    .join('|');
}

function requireName(name: string, pattern: RegExp, kind: string): string {
  if (!pattern.test(name)) throw new UserError(`"${name}" is not the name of ${kind}.`);
  return name;
}

/** A scope has a segment `attribute-Class` for each cell around the operator. */
function cellPattern(cell: string): string {
  const names = requireName(cell, /^[\p{L}\d_]+(\.[\p{L}\d_]+)*$/u, 'a cell').split('.');
  return `name-regex(.*/${names.map((name) => `(${name}-[^/]+|[^/]+-${name})/`).join('')}.*)`;
}

/** `folder` must pass `isDumpPath`. */
export function dumpConfig(folder: string, selection: Selection): object {
  const { steps = 'all', operators = [], cells = [], statisticsOnly } = selection;
  const kernels = [...operators.map((name) => requireName(name, /^\w+$/, 'an operator')), ...cells.map(cellPattern)];
  return {
    common_dump_settings: {
      dump_mode: kernels.length > 0 ? 1 : 0,
      path: folder,
      net_name: 'Net',
      iteration: iterations(steps),
      saved_data: statisticsOnly ? 'statistic' : 'tensor',
      ...(statisticsOnly && { statistic_category: STATISTICS }),
      input_output: 0,
      kernels,
      support_device: DEVICES,
      op_debug_mode: 0,
    },
    e2e_dump_settings: { enable: true, trans_flag: true },
  };
}
