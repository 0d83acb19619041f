/** `graphstep compare` where at least one side is a checkpoint. */
import { UserError } from '../../analyzer/common/errors';
import { counted } from '../../analyzer/common/text';
import { isCheckpoint, openCheckpoint, openRun } from '../../analyzer/open';
import { problemText } from '../../analyzer/run/run';
import type { Weight } from '../../analyzer/run/weights';
import { formatShape } from '../../analyzer/tensor';
import type { Tolerance } from '../../analyzer/tensor/difference';
import { type ComparedWeight, compareWeights, percentage, rounded, weightsOfStep } from '../../analyzer/watch/compare';
import { ExitCode } from '../exit-code';
import { chooseRank } from '../open';
import { print, printJson, warn } from '../output';
import { section } from '../sections';

interface Options {
  readonly step?: number;
  readonly all?: boolean;
  readonly json?: boolean;
}

interface Compared {
  readonly weights: readonly ComparedWeight[];
  readonly at?: { readonly step: number; readonly when: 'before' | 'after' };
}

const TITLES = {
  nonFinite: 'With NaN or Inf',
  missing: 'Only in the baseline',
  added: 'Not in the baseline',
  renamed: 'Renamed',
  reshaped: 'Reshaped',
  retyped: 'Of another type',
  changed: 'Changed',
  unread: 'Not compared',
} as const;
type Kind = keyof typeof TITLES;
const KINDS = Object.keys(TITLES) as Kind[];

function kindsOf({ names: [name, baseline], profiles, outcome }: ComparedWeight): Kind[] {
  const holds: Record<Kind, unknown> = {
    nonFinite: profiles.some((profile) => profile && profile.nanCount + profile.infCount > 0),
    missing: name === undefined,
    added: baseline === undefined,
    renamed: outcome && name !== baseline,
    reshaped: outcome?.state === 'shape',
    retyped: outcome?.state === 'dtype',
    changed: outcome?.state === 'differs',
    unread: outcome?.state === 'unread',
  };
  return KINDS.filter((kind) => holds[kind]);
}

const dtypeOf = (weight?: Weight) => (weight?.pieces[0]?.kind === 'missing' ? undefined : weight?.pieces[0]?.dtype);

function rowOf({ names, weights, profiles, outcome }: ComparedWeight, kind?: Kind): string {
  const name = names[0] ?? names[1];
  const [shape, baselineShape] = weights.map((weight) => weight?.shape && formatShape(weight.shape));
  const { maxAbsError, withinTolerance = 1, reason } = outcome ?? {};
  const error =
    maxAbsError === undefined
      ? (reason ?? 'only its statistics were compared')
      : `max abs error ${rounded(maxAbsError)}, ${percentage(withinTolerance)} within tolerance`;
  const [own, other] = profiles.map((profile) => profile && `${profile.nanCount} NaN and ${profile.infCount} Inf`);
  switch (kind) {
    case 'nonFinite':
      return `${name}: ${[own, other && `${other} in the baseline`].filter(Boolean).join(', against ')}`;
    case 'missing':
    case 'added':
      return `${name} ${shape ?? baselineShape ?? ''}`;
    case 'renamed':
      return `${names[1]} is now ${name}`;
    case 'reshaped':
      return `${name}: ${shape} against the baseline's ${baselineShape}`;
    case 'retyped':
      return `${name}: ${dtypeOf(weights[0])} against the baseline's ${dtypeOf(weights[1])}; ${error}`;
    default:
      return `${name}: ${error}`;
  }
}

function report({ weights, at }: Compared, status: ExitCode, all: boolean): string[] {
  const list = (title: string, own: readonly ComparedWeight[], kind?: Kind): string[] =>
    section(
      `${title} (${own.length})`,
      own.map((weight) => rowOf(weight, kind)),
      all ? Infinity : 0,
    );
  const byError = weights.toSorted((a, b) => (b.outcome?.maxAbsError ?? 0) - (a.outcome?.maxAbsError ?? 0) || 0);
  const agreeing = weights.filter((weight) => kindsOf(weight).length === 0);
  const isAlike = weights.every((weight) => kindsOf(weight).every((kind) => kind === 'nonFinite'));
  const verdict = isAlike ? 'The weights agree, and some are not finite.' : 'The weights differ.';
  return [
    status === ExitCode.findings
      ? verdict
      : `The weights ${status === ExitCode.clean ? '' : 'that could be read '}agree.`,
    `${agreeing.length} of ${counted(weights.length, 'weight')} agree${at ? `, with the run's as they were ${at.when} step ${at.step}` : ''}.`,
    ...KINDS.flatMap((kind) =>
      list(
        TITLES[kind],
        byError.filter((weight) => kindsOf(weight).includes(kind)),
        kind,
      ),
    ),
    ...(all ? list('Agreeing', agreeing) : []),
  ];
}

function weightJson(compared: ComparedWeight) {
  const { names, weights, profiles, outcome } = compared;
  const [own, baseline] = names.map((name, side) => {
    const { nanCount, infCount } = profiles[side] ?? {};
    const { shape = null } = weights[side] ?? {};
    return name === undefined ? null : { name, shape, dtype: dtypeOf(weights[side]) ?? null, nanCount, infCount };
  });
  const { maxAbsError = null, withinTolerance = null } = outcome ?? {};
  return { name: names[0] ?? names[1], findings: kindsOf(compared), own, baseline, maxAbsError, withinTolerance };
}

/** Without a step, the checkpoint may be the one that the run loaded or the one that it saved. The closer is shown. */
async function withDump(
  dump: string,
  file: string,
  isBaseline: boolean,
  tolerance: Tolerance,
  step?: number,
): Promise<Compared> {
  const checkpoint = openCheckpoint(file);
  const run = openRun(dump);
  const rank = chooseRank(run, undefined);
  const numbers = rank.stepNumbers().filter((number) => step === undefined || number === step);
  if (numbers.length === 0) throw new UserError(`The dump has no step${step === undefined ? 's' : ` ${step}`}.`);
  const tried: Compared[] = [];
  for (const at of [
    { step: numbers[0]!, when: 'before' },
    { step: numbers.at(-1)!, when: 'after' },
  ] as const) {
    const weights = weightsOfStep(rank.step(at.step), at.when, (name) => checkpoint.has(name));
    tried.push({
      at,
      weights: await compareWeights(isBaseline ? [weights, checkpoint] : [checkpoint, weights], tolerance),
    });
  }
  run.problems.map(problemText).forEach(warn);
  const agreeing = ({ weights }: Compared): number =>
    weights.filter(({ outcome }) => outcome?.state === 'agrees').length;
  return tried.toSorted((a, b) => agreeing(b) - agreeing(a))[0]!;
}

export async function compareCheckpoints(
  baseline: string,
  other: string,
  tolerance: Tolerance,
  options: Options,
): Promise<ExitCode> {
  let compared: Compared;
  if (!isCheckpoint(other)) compared = await withDump(other, baseline, true, tolerance, options.step);
  else if (!isCheckpoint(baseline)) compared = await withDump(baseline, other, false, tolerance, options.step);
  else compared = { weights: await compareWeights([openCheckpoint(other), openCheckpoint(baseline)], tolerance) };
  const kinds = compared.weights.flatMap(kindsOf);
  const unsure = kinds.length > 0 ? ExitCode.couldNotTell : ExitCode.clean;
  const status = kinds.some((kind) => kind !== 'unread') ? ExitCode.findings : unsure;
  if (options.json) printJson({ ...compared.at, weights: compared.weights.map(weightJson) });
  else print(report(compared, status, Boolean(options.all)).join('\n'));
  return status;
}
