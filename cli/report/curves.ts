/** The curves of the summaries, and those that the dump itself gives. */
import { groupBy } from '../../analyzer/common/collections';
import type { Program } from '../../analyzer/source';
import { curvesOf, lineageTable, type NamedRun } from '../../analyzer/summary';
import { differingColumns, usedColumns } from '../../analyzer/common/table';
import { fromFigure } from '../../protocol/adapter/tensor';
import { scalarsOf } from '../../debug-adapter/timeline/scalars';
import { attemptName } from '../../protocol/pages/runs';
import { showProgress } from '../progress';
import { chart, COLUMNS, type Series } from './chart';
import { markup, paragraphs, type Part, table } from './markup';
import type { Section } from './page';

const MOST_CHARTS = 60;

/** The single numbers that each step of the first rank returns, by what they are. */
async function dumpSeries(program: Program, name: string, number: number): Promise<[string, Series][]> {
  const [rank] = program.run.ranks;
  const found = [];
  for (const step of rank?.stepNumbers() ?? []) {
    showProgress(`Reading the results of step ${step}`);
    for (const { key, role, where, measured } of await scalarsOf(program, rank!.step(step))) {
      if ('value' in measured) found.push({ key, role, where, point: [step, fromFigure(measured.value)] as const });
    }
  }
  return [...groupBy(found, ({ key }) => key).values()].map((own, i) => {
    const { role, where } = own[0]!;
    const title = role === 'loss' ? 'Loss in the dump' : `Result ${i + 1} in the dump`;
    return [title, { name: where ? `${name} (${where})` : name, number, points: own.map(({ point }) => point) }];
  });
}

function summarySeries(runs: readonly NamedRun[], tag: string): Series[] {
  const curves = curvesOf(
    runs.map(({ run }) => run),
    { tag, columns: COLUMNS, smoothing: 0 },
  );
  return curves.map(({ folder, attempt, steps, values }) => {
    const number = runs.findIndex(({ run }) => run.folder === folder);
    return {
      name: attemptName(runs[number]!.name, attempt),
      number: number + attempt * runs.length,
      points: steps.map((step, i) => [step, fromFigure(values[i]!)] as const),
    };
  });
}

/** `dumps` are the run and its baseline, by name. */
export async function curvesSection(dumps: [string, Program][], runs: readonly NamedRun[]): Promise<Section> {
  const dumped: [string, Series][] = [];
  for (const [i, [name, program]] of dumps.entries()) dumped.push(...(await dumpSeries(program, name, i)));
  const isLoss = (tag: string): number => Number(/loss/i.test(tag));
  const tags = [...new Set(runs.flatMap(({ run }) => run.tags('scalar')))].sort((a, b) => isLoss(b) - isLoss(a));
  const charts = [
    ...[...groupBy(dumped, ([title]) => title)].map(([title, own]) =>
      chart(
        title,
        own.map(([, series]) => series),
      ),
    ),
    ...tags.slice(0, MOST_CHARTS).map((tag) => chart(tag, summarySeries(runs, tag))),
  ];
  const notes = [
    ...(charts.length === 0 ? ['No summary has a scalar, and no step of a dump returns a single number.'] : []),
    ...(dumped.length > 0 && tags.length > 0
      ? ["A dump counts steps from 0, MindSpore's collector from 1, and Keras counts epochs."]
      : []),
    ...(tags.length > MOST_CHARTS ? [`${tags.length - MOST_CHARTS} more tags are not drawn.`] : []),
  ];
  return { title: 'Curves', body: [paragraphs(notes), markup`<div class="charts">${charts}</div>\n`] };
}

/** The runs are columns, since there are few of them and many fields. What differs is bold. */
export function lineageSection(runs: readonly NamedRun[]): Section[] {
  const lineage = lineageTable(runs.map(({ name, run }) => ({ name, folder: run.folder, ...run.lineage })));
  const differing = differingColumns(lineage);
  const rows = usedColumns(lineage)
    .slice(1)
    .map((i): Part[] => [
      differing.includes(i) ? markup`<strong>${lineage.columns[i]}</strong>` : lineage.columns[i],
      ...lineage.rows.map(({ cells }) => cells[i]?.text),
    ]);
  const body = table('Settings and results', ['', ...runs.map(({ name }) => name)], rows, true);
  return rows.length > 0 ? [{ title: 'Lineage', body }] : [];
}
