/** `graphstep report`: one page to attach to a bug or a CI run. */
import fs from 'node:fs';
import path from 'node:path';
import { causeOf, UserError } from '../../analyzer/common/errors';
import { findDumps, openRun } from '../../analyzer/open';
import { problemText } from '../../analyzer/run/run';
import type { Program } from '../../analyzer/source';
import { type NamedRun, openTrainingRuns } from '../../analyzer/summary';
import { comparerFor, DEFAULT_TOLERANCE, openForComparison } from '../../analyzer/watch/compare';
import { tracerOf } from '../../analyzer/watch/trace';
import { version } from '../../package.json';
import { ExitCode } from '../exit-code';
import { type CommonOptions, noticesOf, openDump } from '../open';
import { print, printJson, warn } from '../output';
import { showProgress } from '../progress';
import { comparisonSection } from '../report/comparison';
import { curvesSection, lineageSection } from '../report/curves';
import { environmentOf, findingsSection, traceSection } from '../report/dump';
import { facts, markup, paragraphs } from '../report/markup';
import { pageOf, type Section } from '../report/page';
import { sourceOptions } from '../source-options';
import { runCheck } from './check';

export interface ReportOptions extends CommonOptions {
  readonly output?: string;
  readonly summary?: readonly string[];
  readonly watch?: readonly string[];
  readonly baseline?: string;
  readonly baselineSourceRoot?: string;
  readonly rtol?: number;
  readonly atol?: number;
}

function readSummaries(target: string, given: readonly string[] | undefined): { runs: NamedRun[]; problems: string[] } {
  // A dump may be named by one of its files.
  const isFolder = fs.statSync(target, { throwIfNoEntry: false })?.isDirectory();
  const found = (given ?? (isFolder ? [target] : [])).map((folder) => {
    const opened = openTrainingRuns(folder);
    if (given && opened.runs.length === 0)
      throw new UserError(`No summary, lineage or event file lies in or under ${folder}.`);
    return opened;
  });
  const runs = [...new Map(found.flatMap((each) => each.runs).map((named) => [named.run.folder, named])).values()];
  const problems = [
    ...found.flatMap((each) => each.problems),
    ...runs.flatMap(({ run }) => run.update('lineage', 'summary').problems),
  ];
  return { runs, problems: problems.map(problemText) };
}

async function judge(program: Program, baseline: Program | undefined, options: ReportOptions): Promise<Section[]> {
  const { rtol = DEFAULT_TOLERANCE.rtol, atol = DEFAULT_TOLERANCE.atol } = options;
  const { audit, gaps, complete } = await runCheck(
    { run: program.run, program: () => Promise.resolve(program) },
    options,
  );
  const trace = await tracerOf(program).findFirst({
    onProgress: (step) => showProgress(`Searching step ${step}`),
  });
  const sections = [traceSection(program, trace), findingsSection(program, audit, gaps, complete)];
  if (!baseline) return sections;
  const onProgress = (step: number): void => showProgress(`Comparing step ${step}`);
  const comparison = await comparerFor(program, baseline, { rtol, atol }).compare({ onProgress });
  return [...sections, comparisonSection(program, baseline, comparison)];
}

function write(file: string, page: string): void {
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, page);
  } catch (error) {
    throw new UserError(`Cannot write ${file}: ${causeOf(error).replace('to read', 'to write')}.`);
  }
}

export async function report(target: string, named: string | undefined, options: ReportOptions): Promise<ExitCode> {
  const file = path.resolve(options.output ?? named ?? 'graphstep-report.html');
  // This also keeps a slip, such as a second dump or a script in its place, from being written over.
  if (!/\.html?$/i.test(file)) throw new UserError(`${file} must end in .html.`);
  const { runs, problems } = readSummaries(target, options.summary);
  const needsDump = runs.length === 0 || options.summary || options.baseline || options.watch;
  const program = needsDump || findDumps(target).length > 0 ? await openDump(target, options) : undefined;
  const baselineSources = sourceOptions(options.baselineSourceRoot ?? options.sourceRoot);
  const baseline = options.baseline ? await openForComparison(openRun(options.baseline), baselineSources) : undefined;
  const dumps = Object.entries({ run: program, baseline }).filter((entry): entry is [string, Program] => !!entry[1]);

  const judged = program ? await judge(program, baseline, options) : [];
  const curves = await curvesSection(dumps, runs);
  showProgress('');
  const notices = [...problems, ...dumps.flatMap(([, dump]) => noticesOf(dump))];
  const unreadable = dumps.reduce((sum, [, dump]) => sum + dump.run.problems.length, problems.length);
  const summaries = runs.length > 0 && runs.map(({ run }) => markup`<div>${run.folder}</div>`);
  const environment: Section = {
    title: 'Environment',
    verdict: unreadable > 0 ? { kind: 'couldNotTell', text: 'Some of the data could not be read.' } : undefined,
    body: [program && environmentOf(program), facts([['Summaries', summaries]]), paragraphs(notices)],
  };
  const sections = [environment, ...judged, curves, ...lineageSection(runs)];
  const title = `Graphstep report: ${path.basename(path.resolve(target))}`;
  write(file, pageOf(title, sections, `Written by Graphstep ${version} at ${new Date().toISOString()}.`));

  notices.forEach(warn);
  const verdicts = sections.flatMap(({ title, verdict }) => (verdict ? { section: title, ...verdict } : []));
  if (options.json) printJson({ file, verdicts });
  else print([...verdicts.map(({ section, text }) => `${section}: ${text}`), `Wrote ${file}`].join('\n'));
  const worst = (['findings', 'couldNotTell'] as const).find((kind) => verdicts.some((found) => found.kind === kind));
  return ExitCode[worst ?? 'clean'];
}
