/** `graphstep export`: the graphs as a workbook, or one tensor as a `.npy` file. */
import fs from 'node:fs';
import path from 'node:path';
import { UserError } from '../../analyzer/common/errors';
import { Notices } from '../../analyzer/replay/notices';
import { problemText } from '../../analyzer/run/run';
import { formatShape, type Tensor, writeNpy } from '../../analyzer/tensor';
import { readingOf } from '../../analyzer/watch/subjects';
import { DumpAnalyzer } from '../../library';
import { ExitCode } from '../exit-code';
import { openLazily } from '../lazy-dump';
import { type NodeOptions, nodeTensor } from '../node-tensor';
import { chooseRank, type CommonOptions } from '../open';
import { print, printJson, warn } from '../output';
import { type ValueOptions, withValueAt } from '../value-at';

export interface ExportOptions extends CommonOptions, NodeOptions {
  readonly node?: string;
  readonly at?: ValueOptions['at'];
  readonly expression?: string;
  readonly instance?: string;
  readonly rank?: number;
}

async function exportGraphs(dump: string, file: string, options: ExportOptions): Promise<ExitCode> {
  const extra = Object.keys(options).find((name) => name !== 'json' && name !== 'sourceRoot');
  if (extra) throw new UserError(`A workbook holds all the graphs. --${extra} is for a .npy file.`);
  const analyzer = new DumpAnalyzer(dump);
  await analyzer.exportGraphs(file);
  analyzer.problems.map(problemText).forEach(warn);
  if (options.json) printJson({ file });
  else print(`Wrote the graphs to ${file}`);
  return analyzer.problems.length > 0 ? ExitCode.couldNotTell : ExitCode.clean;
}

async function save(tensor: Tensor, file: string, root: string, { json }: ExportOptions): Promise<ExitCode> {
  if (path.relative(root, file).startsWith('rank_')) throw new UserError(`Cannot write ${file}: it is in the dump.`);
  await fs.promises.mkdir(path.dirname(file), { recursive: true }).catch(() => undefined);
  await writeNpy(tensor, file);
  const { dtype, shape } = tensor;
  if (json) printJson({ file, dtype, shape });
  else print(`Wrote ${dtype} ${formatShape(shape)} to ${file}`);
  return ExitCode.clean;
}

async function exportTensor(dump: string, file: string, options: ExportOptions): Promise<ExitCode> {
  const { at, expression, node } = options;
  if (at && expression !== undefined) {
    return withValueAt(dump, expression, { ...options, at }, (value, { run }) => {
      const reading = readingOf(value);
      if (reading.kind === 'missing') throw new UserError(`Cannot export ${expression}: ${reading.reason}.`);
      return save(reading, file, run.root, options);
    });
  }
  if (node === undefined || expression !== undefined) {
    throw new UserError('Choose the tensor with --node, or with both --at and --expression.');
  }
  if (options.instance !== undefined) throw new UserError('--instance goes with --at and --expression.');
  const { run } = openLazily(dump, options);
  new Notices(run, '--source-root').ofDump().forEach(warn);
  return save(nodeTensor(chooseRank(run, options.rank), node, options), file, run.root, options);
}

export async function exportFile(dump: string, file: string, options: ExportOptions): Promise<ExitCode> {
  if (/\.xlsx$/i.test(file)) return exportGraphs(dump, path.resolve(file), options);
  if (/\.npy$/i.test(file)) return exportTensor(dump, path.resolve(file), options);
  throw new UserError(`${file} must end in .xlsx, for the graphs, or in .npy, for a tensor.`);
}
