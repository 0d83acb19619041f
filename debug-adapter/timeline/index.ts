/** Answers the timeline, a few steps at a time, so that stepping is never kept waiting for a whole run. */
import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { UserError } from '../../analyzer/common/errors';
import { Cancellation } from '../../analyzer/replay/cancellation';
import { rankOf, stepAt } from '../../analyzer/replay/lookup';
import { StepPlan } from '../../analyzer/replay/position';
import type { StopRule } from '../../analyzer/replay/rules/stop-rule';
import type { Step } from '../../analyzer/run/run';
import type { Program } from '../../analyzer/source';
import { missing } from '../../analyzer/tensor';
import type { ArgumentsOf } from '../../protocol/adapter';
import { requireDump } from '../tensor/content';
import { DID_NOT_RUN, follow } from '../tensor/routes';
import { layersOf } from './layers';
import type { Entry, Hits, Outline, Track, TrackQuery, Tracks } from '../../protocol/adapter/timeline';
import { resultsOf, resultsReader } from './results';
import { scalarsOf } from './scalars';
import { spreadOf } from './spread';

const BATCH_MILLISECONDS = 150;

const identities = new WeakMap<object, string>();

function identityOf(thing: object): string {
  if (!identities.has(thing)) identities.set(thing, randomUUID());
  return identities.get(thing)!;
}

function outline(program: Program, rules: readonly StopRule[], rank: number, known?: string): Outline {
  const dumped = rankOf(program.run, rank).stepNumbers();
  const results = resultsOf(program, rankOf(program.run, rank));
  const steps = results.size > 0 ? [...new Set([...results.keys(), ...dumped])].sort((a, b) => a - b) : dumped;
  const reading = [identityOf(program), rank, steps.length].join();
  return {
    dump: program.run.root,
    reading,
    rules: rules.map(identityOf).join() || undefined,
    ranks: program.run.ranks.length,
    steps: reading === known ? undefined : steps,
    ...(steps !== dumped && { dumped }),
  };
}

async function hitsIn(plan: StepPlan, rules: readonly StopRule[]): Promise<Hits[]> {
  const hits: Hits[] = [];
  for (const rule of rules) {
    const { hits: found, unchecked } = await rule.tally(plan, new Cancellation());
    hits.push({ label: rule.label, count: found.length, unchecked });
  }
  return hits;
}

function readerOf(program: Program, rules: readonly StopRule[], { track, subject, anySize = false }: TrackQuery) {
  if (track === 'scalars') return (step: Step) => scalarsOf(program, step);
  if (track === 'hits') return (step: Step) => hitsIn(new StepPlan(program, step), rules);
  if (track === 'layers') return layersOf;
  if (!subject) throw new UserError('No tensor is selected.');
  requireDump(program, subject);
  return async (step: Step) => spreadOf((await follow(program, step, subject.route)) ?? missing(DID_NOT_RUN), anySize);
}

async function readTrack(program: Program, rules: readonly StopRule[], query: TrackQuery) {
  const rank = rankOf(program.run, query.rank);
  const readDumped = readerOf(program, rules, query);
  const hasResults = query.track === 'scalars' && resultsOf(program, rank).size > 0;
  const read = hasResults
    ? await resultsReader(program, rank)
    : (step: number) => readDumped(stepAt(program.run, { rank: rank.id, step }));
  const entries: Entry<Tracks[Track]>[] = [];
  const end = performance.now() + BATCH_MILLISECONDS;
  for (const step of query.steps) {
    await setImmediate();
    try {
      entries.push({ step, data: await read(step) });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      entries.push({ step, error: error.message });
    }
    if (performance.now() > end) break;
  }
  return entries;
}

export function answerTimeline(
  program: Program,
  all: readonly StopRule[],
  { kind, arguments: args }: ArgumentsOf<'graphstep/timeline'>,
): unknown {
  // A plain breakpoint would mark every step.
  const rules = all.filter(({ watchesValues }) => watchesValues);
  return kind === 'outline' ? outline(program, rules, args.rank, args.known) : readTrack(program, rules, args);
}
