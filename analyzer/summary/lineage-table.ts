/** Lays the lineage of several runs out as a table. */
import { isValues } from '../formats/summary/lineage';
import type { Lineage, LineageValue, LineageValues } from '../formats/summary/model';
import { formatNumber } from '../tensor/format';
import { byName } from './find';
import type { Cell, Table } from '../common/table';

export interface NamedLineage extends Lineage {
  readonly name: string;
  readonly folder: string;
}

/** Always there, so that the columns of the CSV do not depend on the runs. */
const FIXED = [
  'run',
  'network',
  'optimizer',
  'lossFunction',
  'learningRate',
  'epochs',
  'batchSize',
  'loss',
  'parallelMode',
  'devices',
  'datasetPath',
  'datasetSize',
  'evaluationDatasetPath',
  'evaluationDatasetSize',
  'checkpoint',
  'checkpointSize',
];

export function valueText(value: LineageValue): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'number') return formatNumber(value, Number.isSafeInteger(value) ? 'int64' : 'float32');
  if (typeof value === 'boolean') return formatNumber(Number(value), 'bool');
  if (value === null) return 'None';
  if (!isValues(value)) return `[${value.map(valueText).join(', ')}]`;
  return `{${Object.entries(value)
    .map(([name, inner]) => `${name}: ${valueText(inner)}`)
    .join(', ')}}`;
}

/** Nested values get dotted names. */
export function flatten(values: LineageValues, prefix = ''): [string, LineageValue][] {
  return Object.entries(values).flatMap(([name, value]): [string, LineageValue][] =>
    isValues(value) ? flatten(value, `${prefix}${name}.`) : [[prefix + name, value]],
  );
}

function cellOf(value: LineageValue | undefined): Cell | null {
  if (value === undefined) return null;
  const text = valueText(value);
  // Filters compare with the number as it is shown.
  return typeof value === 'number' && Number.isFinite(value) ? { text, number: Number(text) } : { text };
}

function fieldsOf(run: NamedLineage): Map<string, LineageValue | undefined> {
  const { metrics = {}, datasetPath, datasetSize } = run.evaluationLineage ?? {};
  return new Map<string, LineageValue | undefined>([
    ['run', run.name],
    ...(Object.entries(run.trainLineage ?? {}) as [string, LineageValue][]),
    ['evaluationDatasetPath', datasetPath],
    ['evaluationDatasetSize', datasetSize],
    ...flatten({ hparams: run.hyperparameters ?? {}, metrics, userDefined: run.userDefined }),
  ]);
}

export function lineageTable(runs: readonly NamedLineage[]): Table {
  const fields = runs.map(fieldsOf);
  const own = new Set(fields.flatMap((row) => [...row.keys()].filter((name) => !FIXED.includes(name))));
  const columns = FIXED.toSpliced(FIXED.indexOf('loss') + 1, 0, ...[...own].sort(byName));
  const rows = runs.map(({ folder }, i) => ({ folder, cells: columns.map((name) => cellOf(fields[i]!.get(name))) }));
  return { columns, rows };
}
