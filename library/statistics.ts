/** Statistics of every operator's inputs and outputs, and their summary over iterations. */
import fs from 'node:fs';
import path from 'node:path';
import { stringify } from 'csv-stringify/sync';
import { UserError } from '../analyzer/common/errors';
import { groupBy } from '../analyzer/common/collections';
import { isOperator } from '../analyzer/run/graph';
import type { Step } from '../analyzer/run/run';
import { isInexact } from '../analyzer/tensor/dtype';
import { statistics, sweepStatistics } from '../analyzer/tensor/statistics';
import { knownFacts } from '../analyzer/tensor/summary';
import type { DType, Reading, Shape } from '../analyzer/tensor/types';
import type { TensorStatistics } from './tensor-data';

export interface StatisticsRow extends TensorStatistics {
  readonly rank: number;
  readonly iteration: number;
  /** `{opName}:{io}:{slot}` */
  readonly tensorName: string;
  readonly opType: string;
  readonly opName: string;
  readonly io: 'input' | 'output';
  readonly slot: number;
  /** Absent, like `count`, where the dump did not record them. */
  readonly dtype?: DType;
  readonly shape?: Shape;
}

/** Each number counts rows of one tensor. */
export interface SummaryRow {
  readonly opType: string;
  readonly opName: string;
  readonly tensorName: string;
  readonly infNumber: number;
  readonly nanNumber: number;
  readonly outOfRangeNumber: number;
  readonly totalNumber: number;
  /** The rows that are known to hold no NaN, no infinity and nothing out of range. */
  readonly noneOverflowNumber: number;
  /** The number of iterations in all the rows. */
  readonly totalIterations: number;
}

export interface SummaryOptions {
  /** A tensor is out of range if an element is further from zero. The default, 65500, is near float16's limit. */
  readonly overflowValue?: number;
  /** A folder in which to write the rows as `statistics_summary.csv`. */
  readonly outPath?: string;
}

function tensorsIn(step: Step) {
  const launches = step.calls
    .flatMap(({ runs }) => runs)
    .flatMap((run) => run.graph.nodes.filter(isOperator).map((node) => ({ run, node })));
  return launches.flatMap(({ run, node }) => {
    const { name: opName, type: opType } = node;
    const sides: [StatisticsRow['io'], Reading[]][] = [
      ['input', node.operands.map((_, position) => run.operand(node, position))],
      ['output', node.outputs.map((_, slot) => run.output({ node, slot }))],
    ];
    return sides.flatMap(([io, readings]) =>
      readings.flatMap((tensor, slot) => {
        if (tensor.kind !== 'missing')
          return { tensor, name: { tensorName: `${opName}:${io}:${slot}`, opType, opName, io, slot } };
        if (tensor.damaged) throw new UserError(`${opName} cannot be read: ${tensor.reason}.`);
        return [];
      }),
    );
  });
}

/** @internal */
export async function statisticsOfStep(step: Step): Promise<StatisticsRow[]> {
  const found = tensorsIn(step);
  const swept = (
    await sweepStatistics(found.flatMap(({ tensor }) => (tensor.kind === 'summary' ? [] : tensor)))
  ).values();
  const rows: StatisticsRow[] = [];
  for (const { tensor, name } of found) {
    const result = tensor.kind === 'summary' ? await statistics(tensor) : swept.next().value!;
    if (result instanceof UserError) throw result;
    rows.push({
      rank: step.rank.id,
      iteration: step.number,
      ...name,
      ...result,
      count: undefined,
      ...knownFacts(tensor),
    });
  }
  return rows;
}

const snakeCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** @internal */
export function summarize(
  rows: readonly StatisticsRow[],
  { overflowValue = 65500, outPath }: SummaryOptions,
): SummaryRow[] {
  const bounds = ({ min = 0, max = 0 }: StatisticsRow) => [Math.abs(min), Math.abs(max)];
  const hasInf = (row: StatisticsRow) =>
    Boolean(row.positiveInfCount || row.negativeInfCount) || bounds(row).includes(Infinity);
  const hasNaN = ({ nanCount, mean, l2Norm }: StatisticsRow) =>
    nanCount === undefined ? [mean, l2Norm].some(Number.isNaN) : nanCount > 0;
  const isOutOfRange = (row: StatisticsRow) => bounds(row).some((bound) => bound > overflowValue);
  const showsNaN = ({ dtype = 'float32', nanCount, mean, l2Norm }: StatisticsRow) =>
    !isInexact(dtype) || (nanCount ?? mean ?? l2Norm) !== undefined;
  const showsRange = ({ dtype, count, min, max }: StatisticsRow) =>
    dtype === 'bool' || count === 0 || (min !== undefined && max !== undefined);
  const isSound = (row: StatisticsRow) =>
    showsNaN(row) && showsRange(row) && !row.hasNonFinite && !hasInf(row) && !hasNaN(row) && !isOutOfRange(row);
  const totalIterations = new Set(rows.map(({ iteration }) => iteration)).size;
  const summary = [...groupBy(rows, ({ tensorName }) => tensorName)].map(([tensorName, own]) => ({
    opType: own[0]!.opType,
    opName: own[0]!.opName,
    tensorName,
    infNumber: own.filter(hasInf).length,
    nanNumber: own.filter(hasNaN).length,
    outOfRangeNumber: own.filter(isOutOfRange).length,
    totalNumber: own.length,
    noneOverflowNumber: own.filter(isSound).length,
    totalIterations,
  }));
  if (outPath !== undefined) {
    const columns = Object.keys(summary[0] ?? {}).map((key) => ({ key, header: snakeCase(key) }));
    fs.mkdirSync(outPath, { recursive: true });
    const text = stringify(summary, { header: true, columns, escape_formulas: true });
    fs.writeFileSync(path.join(outPath, 'statistics_summary.csv'), text);
  }
  return summary;
}
