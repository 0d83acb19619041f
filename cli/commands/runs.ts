/** `graphstep runs`: the table of training runs. */
import path from 'node:path';
import { stringify } from 'csv-stringify/sync';
import { UserError } from '../../analyzer/common/errors';
import { problemText } from '../../analyzer/run/run';
import { factsOf, lineageTable, type NamedRun, openTrainingRuns } from '../../analyzer/summary';
import {
  type Cell,
  differingColumns,
  filterRows,
  findColumn,
  keepColumns,
  sortRows,
  type Table,
  usedColumns,
} from '../../analyzer/common/table';
import { ExitCode } from '../exit-code';
import { print, printJson, warn } from '../output';
import { showProgress } from '../progress';

export interface RunsOptions {
  readonly filter?: string;
  readonly sort?: string;
  readonly descending?: boolean;
  readonly diff?: boolean;
  readonly json?: boolean;
  readonly csv?: boolean;
}

/** Reads a run whole, so that every checksum is tested, and keeps only what is printed. */
function digest({ name, run }: NamedRun) {
  showProgress(`Reading ${name.replace(/\p{Cc}/gu, '')}`);
  const { folder, lineage, problems, unfinished } = run.update('lineage', 'summary');
  const scalars = run.tags('scalar').flatMap((tag) =>
    run.scalars(tag).map((line, attempt) => {
      const { count, firstStep, nonFinite } = factsOf(line);
      const [lastStep, lastValue] = [line.steps.at(-1), line.values.at(-1)];
      return { tag, attempt, count, firstStep, lastStep, lastValue, firstNonFiniteStep: nonFinite?.firstStep ?? null };
    }),
  );
  return { name, folder, lineage, scalars, problems, unfinished };
}

function choose(table: Table, { filter = '', sort = 'run', descending = false, diff }: RunsOptions): Table {
  try {
    const chosen = { ...table, rows: sortRows(filterRows(table, filter), findColumn(table, sort), descending) };
    return diff ? keepColumns(chosen, [0, ...differingColumns(chosen)]) : chosen;
  } catch (error) {
    throw error instanceof RangeError ? new UserError(error.message) : error;
  }
}

function tableText(table: Table): string {
  const { columns, rows } = keepColumns(table, usedColumns(table));
  const lines = [columns, ...rows.map(({ cells }) => cells.map((cell) => cell?.text.replace(/\s/g, ' ') ?? ''))];
  const widths = columns.map((_, i) => lines.reduce((widest, line) => Math.max(widest, line[i]!.length), 0));
  return lines
    .map((line) =>
      line
        .map((text, i) => text.padEnd(widths[i]!))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

/** A spreadsheet would run a text that begins as a formula does. Negative numbers are left as they are. */
function tableCsv({ columns, rows }: Table): string {
  const guarded = (text: string): string => (/^\s*[=+\-@＝＋－＠]|^[\t\r]/.test(text) ? `'${text}` : text);
  const field = (cell: Cell | null): string => (cell?.number === undefined ? guarded(cell?.text ?? '') : cell.text);
  return stringify([columns, ...rows.map(({ cells }) => cells.map(field))]);
}

export function runs(target: string, options: RunsOptions): ExitCode {
  const opened = openTrainingRuns(target);
  const found: ReturnType<typeof digest>[] = [];
  // Taking each run off the list frees its points before the next is read.
  for (let next = opened.runs.shift(); next; next = opened.runs.shift()) found.push(digest(next));
  showProgress('');
  const problems = [...opened.problems, ...found.flatMap((run) => run.problems)];
  const unfinished = found.flatMap((run) => run.unfinished);
  [...problems, ...unfinished].map(problemText).forEach(warn);
  if (found.length === 0)
    throw new UserError(`No summary, lineage or event file lies in or under ${path.resolve(target)}.`);

  const table = choose(lineageTable(found.map(({ name, folder, lineage }) => ({ name, folder, ...lineage }))), options);
  if (options.json) {
    const byFolder = new Map(found.map((run) => [run.folder, run]));
    const listed = table.rows.map((row) => {
      const { name, folder, lineage, scalars } = byFolder.get(row.folder)!;
      const absent = { trainLineage: null, evaluationLineage: null, datasetGraph: null, hyperparameters: null };
      return { name, folder, ...absent, ...lineage, scalars };
    });
    const differing = differingColumns(table).map((i) => table.columns[i]);
    printJson({ runs: listed, differing, problems, unfinished });
  } else if (options.csv && !process.stdout.isTTY) process.stdout.write(tableCsv(table));
  else print(options.csv ? tableCsv(table).trimEnd() : tableText(table));
  return problems.length > 0 ? ExitCode.couldNotTell : ExitCode.clean;
}
