/** `graphstep check`: watchpoints on a whole run, for CI. */
import { UserError } from '../../analyzer/common/errors';
import { Notices } from '../../analyzer/replay/notices';
import type { Run } from '../../analyzer/run/run';
import { startWorkers } from '../../analyzer/tensor/kernels/pool';
import { type Audit, auditRun } from '../../analyzer/watch/audit';
import type { Finding } from '../../analyzer/watch/finding';
import { unseenIn } from '../../analyzer/run/unseen';
import { checkReport } from '../check-report';
import { ExitCode } from '../exit-code';
import { openLazily } from '../lazy-dump';
import type { CommonOptions } from '../open';
import { print, printJson, warn } from '../output';
import { percentProgress, showProgress } from '../progress';
import { RECOMMENDED, watchpointsIn } from '../watchpoints';

export interface CheckOptions extends CommonOptions {
  readonly watch?: readonly string[];
  readonly steps?: readonly (readonly [first: number, last: number])[];
  readonly rank?: number;
  readonly failOnHarmless?: boolean;
}

/** A watchpoint that met no tensor has proved nothing. Some of the recommended ones need not apply to a network. */
function idleWatchpoints({ tallies, unchecked }: Audit, named: ReadonlySet<string>): string[] {
  const required = tallies.filter(({ watchpoint: { text } }) => named.has(text) || text === 'tensor_overflow');
  return required.flatMap(({ watchpoint: { text }, checked, absent }) => {
    if (checked > 0 || unchecked.some(({ watchpoint }) => watchpoint === text)) return [];
    return `${text} checked nothing: ${absent > 0 ? 'the dump lacks the values that it needs' : 'no tensor matches it'}.`;
  });
}

function auditJson(run: Run, audit: Audit, gaps: readonly string[], complete: boolean) {
  const finding = (found: Finding) => ({ ...found, file: found.file ?? null, line: found.line ?? null });
  return {
    root: run.root,
    complete,
    watchpoints: audit.tallies.map(({ watchpoint: { text, preset }, checked, absent }) => ({
      watchpoint: text,
      checked,
      notInDump: absent,
      advice: preset.advice,
    })),
    hits: audit.hits.map(finding),
    harmless: audit.harmless.map(finding),
    unchecked: audit.unchecked,
    problems: run.problems,
    gaps,
  };
}

function stepFilter(run: Run, spans: CheckOptions['steps']): ((step: number) => boolean) | undefined {
  const dumped = run.ranks.flatMap((rank) => rank.stepNumbers());
  for (const [first, last] of spans ?? []) {
    if (dumped.some((step) => step >= first && step <= last)) continue;
    throw new UserError(`The dump has no step ${first === last ? first : `from ${first} to ${last}`}.`);
  }
  return spans && ((step) => spans.some(([first, last]) => step >= first && step <= last));
}

/** `gaps` are sentences on what was left unchecked. */
export async function runCheck({ run, program }: ReturnType<typeof openLazily>, options: CheckOptions) {
  const { watch = [RECOMMENDED] } = options;
  const given = watch.map(watchpointsIn);
  const watchpoints = [...new Map(given.flat().map((watchpoint) => [watchpoint.text, watchpoint])).values()];
  const named = new Set(given.flatMap((list) => (list.length === 1 ? list[0]!.text : [])));
  startWorkers();
  const rank = options.rank === undefined ? undefined : (await import('../open')).chooseRank(run, options.rank);
  const audit = await auditRun(run, watchpoints, {
    program,
    merged: new Set(watchpoints.filter(({ text }) => !named.has(text))),
    steps: stepFilter(run, options.steps),
    ranks: rank && ((id) => id === rank.id),
    onProgress: percentProgress('Checking'),
  }).finally(() => showProgress(''));
  const gaps = [
    ...audit.emptySteps.map(({ rank, step }) => `Step ${step} of rank ${rank} holds nothing that could be checked.`),
    ...idleWatchpoints(audit, named),
    ...(audit.unrecorded ? [`An output was not checked: ${audit.unrecorded}.`] : []),
    ...unseenIn(run, !options.steps),
  ];
  return { audit, gaps, complete: audit.unchecked.length + run.problems.length + gaps.length === 0 };
}

export async function check(dump: string, options: CheckOptions): Promise<ExitCode> {
  const { run, program } = openLazily(dump, options);
  const { audit, gaps, complete } = await runCheck({ run, program }, options);
  const notices = new Notices(run, '--source-root');
  const isPlaced = audit.hits.length + audit.harmless.length > 0;
  [...notices.ofDump(), ...notices.ofSources(isPlaced ? (await program()).sources() : []), ...gaps].forEach(warn);
  if (options.json) printJson(auditJson(run, audit, gaps, complete));
  else print(checkReport(audit, { complete, withRank: run.ranks.length > 1 }));
  if (audit.hits.length > 0 || (options.failOnHarmless && isPlaced)) return ExitCode.findings;
  return complete ? ExitCode.clean : ExitCode.couldNotTell;
}
