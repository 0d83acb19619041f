/** `graphstep compare`: where a run parts from a baseline. */
import { counted } from '../../analyzer/common/text';
import { isCheckpoint, openRun } from '../../analyzer/open';
import {
  type ComparedValue,
  comparerFor,
  type Comparison,
  DEFAULT_TOLERANCE,
  differs,
  type Divergence,
  errorOf,
  openForComparison,
  outcomeText,
  type OperatorLocation,
  type Setting,
  settingText,
} from '../../analyzer/watch/compare';
import { ExitCode } from '../exit-code';
import { type CommonOptions, withNotices } from '../open';
import { print, printJson } from '../output';
import { showProgress } from '../progress';
import { placeText, section } from '../sections';
import { sourceOptions } from '../source-options';
import { compareCheckpoints } from './compare-weights';

export interface CompareOptions extends CommonOptions {
  readonly baselineSourceRoot?: string;
  readonly rtol?: number;
  readonly atol?: number;
  readonly step?: number;
  readonly all?: boolean;
}

const placeJson = ({ file, line, instance, launch: { node } }: OperatorLocation) => ({
  file: file ?? null,
  line: line ?? null,
  instance,
  op: node.type,
  node: node.name,
});

const measuresJson = ({ name, outcome: { state, difference } }: ComparedValue) => ({
  name,
  state,
  cosine: difference?.cosine ?? null,
  maxAbsError: difference?.maxAbsError ?? null,
  maxRelError: difference?.maxRelError ?? null,
  withinTolerance: difference?.withinTolerance ?? null,
});

const settingJson = ({ name, value, baselineValue, owner }: Setting) => ({
  name,
  value,
  baselineValue,
  class: owner?.className ?? null,
  instance: owner?.path,
  file: owner?.madeAt?.file ?? null,
  line: owner?.madeAt?.line ?? null,
});

const divergenceJson = ({ step, rank, pass, kind, place, baseline, value, settings, certain, reason }: Divergence) => ({
  step,
  rank,
  pass,
  kind,
  ...placeJson(place),
  baseline: placeJson(baseline),
  ...measuresJson(value),
  settings: (settings ?? []).map(settingJson),
  certain,
  reason,
});

function comparisonJson({ shown, paired, differing, drifting, steps, gaps, settings = [] }: Comparison) {
  const [first, ...others] = shown.divergences.map(divergenceJson);
  return {
    firstDivergence: first ?? null,
    otherDivergences: others,
    paired,
    differing,
    drifting,
    steps,
    values: shown.values.map((value) => ({
      step: shown.step,
      rank: shown.rank,
      ...placeJson(value.place),
      ...measuresJson(value),
    })),
    unpaired: shown.unpaired.map(({ side, name, place }) => ({ side, name, ...placeJson(place) })),
    settings: settings.map(settingJson),
    gaps,
  };
}

const where = ({ file, line, launch }: OperatorLocation): string => (file ? placeText(file, line) : launch.node.name);

function report(comparison: Comparison, all: boolean): string[] {
  const { shown, paired, differing, drifting, steps, gaps, settings = [], complete } = comparison;
  const [first, ...others] = shown.divergences;
  const list = (title: string, rows: readonly string[]): string[] => section(title, rows, all ? Infinity : 0);
  const row = (value: ComparedValue): string => `${where(value.place)} ${value.name}: ${outcomeText(value)}`;
  const heading = first
    ? [
        `First divergence: ${where(first.place)} (step ${first.step}, ${first.rank ? `rank ${first.rank}, ` : ''}${first.pass}${first.place.instance ? `, in ${first.place.instance}` : ''})`,
        ...(first.place.code ? [`  ${first.place.line} | ${first.place.code}`] : []),
        ...(first.baseline.file ? [`In the baseline: ${where(first.baseline)}`] : []),
        '',
        first.reason,
      ]
    : [complete ? 'The runs agree.' : 'Could not tell: no divergence was found, but one may be hidden.'];
  const values = first
    ? shown.values.filter(({ outcome }) => differs(outcome))
    : shown.values.toSorted((a, b) => errorOf(b.outcome) - errorOf(a.outcome));
  return [
    ...heading,
    `${paired} values were compared in ${counted(steps.length, 'step')}, and ${differing} differ.`,
    ...(drifting ? [`${drifting} more are beyond the tolerance, by no more than rounding can grow to.`] : []),
    ...gaps,
    ...list(
      'Other divergences',
      others.map(({ place, reason }) => `${where(place)} ${reason}`),
    ),
    ...list('Settings that differ', settings.map(settingText)),
    ...list(
      `${all ? 'Values' : first ? 'Values that differ' : 'Largest errors'} in step ${shown.step}`,
      (all ? shown.values : values).map(row),
    ),
    ...list(
      'Not paired',
      shown.unpaired.map(({ side, name, place }) => `${name} (${side}${place.file ? `, ${where(place)}` : ''})`),
    ),
  ];
}

export async function compare(baselineDump: string, dump: string, options: CompareOptions): Promise<ExitCode> {
  const { rtol = DEFAULT_TOLERANCE.rtol, atol = DEFAULT_TOLERANCE.atol, step } = options;
  if (isCheckpoint(baselineDump) || isCheckpoint(dump))
    return compareCheckpoints(baselineDump, dump, { rtol, atol }, options);
  const baseline = await openForComparison(
    openRun(baselineDump),
    sourceOptions(options.baselineSourceRoot ?? options.sourceRoot),
  );
  const program = await openForComparison(openRun(dump), sourceOptions(options.sourceRoot));
  const work = async (): Promise<ExitCode> => {
    const comparison = await comparerFor(program, baseline, { rtol, atol }).compare({
      steps: step === undefined ? undefined : (number) => number === step,
      onProgress: (number) => showProgress(`Comparing step ${number}`),
    });
    showProgress('');
    if (options.json) printJson(comparisonJson(comparison));
    else print(report(comparison, Boolean(options.all)).join('\n'));
    if (comparison.shown.divergences.length > 0) return ExitCode.findings;
    return comparison.complete ? ExitCode.clean : ExitCode.couldNotTell;
  };
  return withNotices(baseline, () => withNotices(program, work));
}
