/** Compares a run with a baseline, step by step. */
import { LRUCache } from 'lru-cache';
import { UserError } from '../../common/errors';
import { ensure, once } from '../../common/collections';
import type { Graph } from '../../run/graph';
import type { CompiledCall, Rank, Step } from '../../run/run';
import { holderOf, originOf, portValue, type Program, type SourceFile } from '../../source';
import { asItRan } from '../../source/edits/as-it-ran';
import type { Tolerance } from '../../tensor/difference';
import { pace } from '../../tensor/pacing';
import { missing } from '../../tensor/types';
import { earlyEnd } from '../../run/unseen';
import type { Value } from '../../tensor/value';
import { readingOf } from '../subjects';
import { type CallComparison, compareCalls } from './call';
import { differs } from './onsets';
import { errorOf } from './drift';
import { DEFAULT_TOLERANCE } from './outcomes';
import { pairCalls, type Pairing, wireAt } from './pairing';
import { Passages } from './lines/passages';
import { plainCode } from './lines/statements';
import { valueAt } from './lines/variables';
import { Locator } from './locator';
import { Settings } from './settings';
import type { Both } from './sides';
import { reasonOf } from './text';
import type { Comparison, Divergence, OperatorLocation, StepComparison } from './types';

export interface CompareOptions {
  readonly signal?: AbortSignal;
  /** The steps to compare. The default is all that both dumps have. */
  readonly steps?: (step: number) => boolean;
  readonly onProgress?: (step: number, fraction: number) => void;
}

const hasDifference = (calls: readonly CallComparison[]): boolean =>
  calls.some(({ values }) => values.some(({ outcome }) => differs(outcome)));

const isUnchanged = ({ changedLines, editedLines = [] }: SourceFile): boolean =>
  changedLines.length + editedLines.length === 0;

/** All the source that ran. Absent if some is not at hand. */
function codeOf(program: Program): string | undefined {
  const texts = program.sources().map((source) => {
    const { recordedPath, localPath } = source;
    const isKnown = localPath && (isUnchanged(source) || program.run.sourceCopies?.has(recordedPath));
    return isKnown ? plainCode(program.linesOf(asItRan(localPath)).join('\n')) : undefined;
  });
  return texts.length === 0 || texts.includes(undefined) ? undefined : texts.sort().join('\n');
}

export class Comparer {
  private readonly places: readonly [Locator, Locator];
  private readonly byGraphs = new Map<Graph, Map<Graph, Pairing>>();
  private readonly byCall = new LRUCache<CompiledCall, Pairing>({ max: 8 });
  private readonly compared = new WeakMap<Step, readonly CallComparison[]>();
  private readonly lined = new LRUCache<CompiledCall, { baseline: CompiledCall; passages: Passages }>({ max: 8 });
  private readonly settings: Settings;
  private readonly isSamePlatform: boolean;
  private isRelated = false;

  /** A dump made by hand does not show its settings, so only another platform explains why its rounding differs. */
  private readonly isSameProgram = once(() => {
    const [own, other] = [this.program, this.baseline].map(codeOf);
    const areSettingsSame = this.settings.areRecorded ? this.settings.all().length === 0 : !this.isSamePlatform;
    return own !== undefined && own === other && areSettingsSame;
  });

  constructor(
    readonly program: Program,
    readonly baseline: Program,
    readonly tolerance: Tolerance = DEFAULT_TOLERANCE,
  ) {
    this.places = [new Locator(program), new Locator(baseline)];
    const [own, other] = [program.run, baseline.run];
    this.isSamePlatform = own.version === other.version && own.device === other.device;
    this.settings = new Settings([program, baseline], own.version === other.version);
  }

  /** What the baseline had in place of a value of the run: under the same name at the same line, if it has both. */
  baselineOf(value: Value): Value {
    const origin = originOf(value);
    if (!origin) return missing('only a variable or a weight has a value in the baseline');
    const { call } = origin.run.recorded ?? origin.run;
    const other = this.callPairs(call.step).find(([own]) => own === call)?.[1];
    if (!other) return missing(`the baseline has no such call in step ${call.step.number}`);
    const holder = holderOf(value);
    const scope = holder && this.passages([call, other]).baselineScope(holder);
    const namesake = scope && valueAt(scope, holder.path);
    if (namesake && (namesake.kind !== 'missing' || other.trace?.())) return namesake;
    const { flows, partners } = this.pairing([call, other]);
    const own = wireAt(flows[0], call, origin);
    const partner = own && partners.inBaseline.get(own);
    if (!partner) return missing('no value of the baseline could be paired with it');
    const reading = readingOf(value);
    const [run, port] = [other.runs[partner.op.runIndex]!, { node: partner.op.node, slot: partner.slot }];
    return portValue(run, port, reading.kind !== 'missing' && partner.fits(reading.shape) ? reading.shape : undefined);
  }

  /** Empty if the baseline lacks the step. */
  async compareStep(step: Step, signal?: AbortSignal): Promise<StepComparison> {
    const calls = await this.callsOf(step, signal);
    const earlier = this.stepBefore(step);
    const found = [];
    for (const call of calls) found.push(await call.findings());
    const mayInherit = earlier !== undefined && found.flat().some(({ kind }) => kind === 'weights');
    const wasApart = mayInherit && hasDifference(await this.callsOf(earlier, signal));
    const inOrder = <T extends { place: OperatorLocation }>(items: readonly T[]): T[] =>
      items.toSorted((a, b) => this.places[0].orderAt(a.place) - this.places[0].orderAt(b.place));
    const divergences = found.flatMap((ofCall, i) => {
      const followsDifference = hasDifference(calls.slice(0, i));
      return inOrder(ofCall)
        .filter(({ kind, pass }) => pass !== 'input' || !(followsDifference || (kind === 'weights' && wasApart)))
        .map((finding): Divergence => {
          const { doubt } = finding;
          const reason = reasonOf(finding, earlier === undefined);
          return { ...finding, step: step.number, rank: step.rank.id, certain: !doubt, reason };
        });
    });
    const values = once(() => calls.flatMap((call) => inOrder(call.values)));
    const unpaired = once(() => calls.flatMap((call) => call.unpaired()));
    return {
      step: step.number,
      rank: step.rank.id,
      divergences,
      get values() {
        return values();
      },
      get unpaired() {
        return unpaired();
      },
    };
  }

  /** Compares until the first step that diverges. Throws a UserError if the runs have nothing in common. */
  async compare({ signal, steps, onProgress }: CompareOptions = {}): Promise<Comparison> {
    const { ranks } = this.program.run;
    const common = new Map(ranks.map((rank) => [rank, new Set(this.commonSteps(rank).filter(steps ?? (() => true)))]));
    const numbers = [...new Set([...common.values()].flatMap((set) => [...set]))].sort((a, b) => a - b);
    const counts = { paired: 0, differing: 0, drifting: 0, damaged: 0 };
    const done: number[] = [];
    let shown: StepComparison | undefined;
    for (const number of numbers) {
      onProgress?.(number, done.length / numbers.length);
      const inRanks: StepComparison[] = [];
      for (const step of ranks.flatMap((rank) => (common.get(rank)!.has(number) ? rank.step(number) : []))) {
        await pace(signal);
        inRanks.push(await this.compareStep(step, signal));
        for (const { outcome } of (await this.callsOf(step)).flatMap(({ values }) => values)) {
          counts.paired += Number(outcome.state !== 'unread');
          counts.differing += Number(differs(outcome));
          counts.drifting += Number(outcome.state === 'drifts');
          counts.damaged += Number(outcome.state === 'unread' && outcome.damaged);
        }
      }
      done.push(number);
      // A rank that takes a difference from another shows it later in the step than the rank that made it.
      const order = ({ divergences: [first] }: StepComparison): number =>
        first ? this.places[0].orderAt(first.place) : Number.MAX_VALUE;
      [shown] = inRanks.sort((a, b) => order(a) - order(b));
      if (shown?.divergences.length) break;
    }
    if (!shown) throw new UserError('The dumps have nothing in common: no step of a rank is in both.');
    if (!this.isRelated) throw new UserError('The dumps have nothing in common: no computation is the same in both.');
    if (counts.paired === 0) throw new UserError('The dumps have nothing in common: no paired value is in both.');
    const { damaged, ...totals } = counts;
    const mayHide = totals.drifting > 0 && shown.divergences.length === 0 && !this.isSameProgram();
    const failures = steps || shown.divergences.length > 0 ? [] : this.earlyEnds();
    const gaps = [
      ...failures,
      ...(damaged ? [`${damaged} paired values could not be read.`] : []),
      ...(mayHide ? ['The runs are not known to have the same code and settings, so a change may hide in that.'] : []),
      ...this.unmatched(),
    ];
    const isWhole =
      damaged + failures.length + this.program.run.problems.length + this.baseline.run.problems.length === 0;
    const differing = Math.max(totals.differing, shown.divergences.length);
    const settings = this.settings.all();
    return { shown, ...totals, differing, steps: done, gaps, settings, complete: isWhole && !mayHide };
  }

  private earlyEnds(): string[] {
    return [...earlyEnd(this.program.run), ...earlyEnd(this.baseline.run).map((text) => `In the baseline: ${text}`)];
  }

  private unmatched(): string[] {
    const [own, other] = [this.program, this.baseline].map(({ run }) =>
      run.ranks.reduce((sum, rank) => sum + rank.stepNumbers().length, 0),
    );
    const shared = this.program.run.ranks.reduce((sum, rank) => sum + this.commonSteps(rank).length, 0);
    return Object.entries({ run: own! - shared, baseline: other! - shared }).flatMap(([side, count]) =>
      count ? `${count} ${count === 1 ? 'step is' : 'steps are'} only in the ${side}, counting each rank.` : [],
    );
  }

  /** Two dumps of one rank each are compared whatever their numbers. */
  private baselineRank({ id }: Rank): Rank | undefined {
    const { ranks } = this.baseline.run;
    return ranks.length === 1 && this.program.run.ranks.length === 1 ? ranks[0] : ranks.find((rank) => rank.id === id);
  }

  private stepBefore({ rank, number }: Step): Step | undefined {
    const theirs = this.baselineRank(rank)?.stepNumbers() ?? [];
    const earlier = rank.stepNumbers().findLast((other) => other < number && theirs.includes(other));
    return earlier === undefined ? undefined : rank.step(earlier);
  }

  private commonSteps(rank: Rank): number[] {
    const theirs = new Set(this.baselineRank(rank)?.stepNumbers());
    return rank.stepNumbers().filter((number) => theirs.has(number));
  }

  private callPairs({ rank, number, calls }: Step): (readonly [CompiledCall, CompiledCall])[] {
    const other = this.baselineRank(rank);
    const theirs = other?.stepNumbers().includes(number) ? [...other.step(number).calls] : [];
    const isEager = ({ runs }: CompiledCall): boolean => Boolean(runs[0]?.graph.isEager);
    return calls.flatMap((call) => {
      const alike = theirs.filter((one) => isEager(one) === isEager(call));
      const partner =
        alike.length > 1 || calls.length > 1 ? alike.find((one) => this.pairing([call, one]).isRelated) : alike[0];
      return partner ? [[call, ...theirs.splice(theirs.indexOf(partner), 1)] as [CompiledCall, CompiledCall]] : [];
    });
  }

  private passages(calls: Both<CompiledCall>): Passages {
    const make = () => ({ baseline: calls[1], passages: new Passages([this.program, this.baseline], calls) });
    if (this.lined.get(calls[0])?.baseline !== calls[1]) this.lined.set(calls[0], make());
    return this.lined.get(calls[0])!.passages;
  }

  /** Graphs without control flow pair up the same way in every step. */
  private pairing(calls: readonly [CompiledCall, CompiledCall]): Pairing {
    const make = (): Pairing => pairCalls([this.program, this.baseline], calls, this.passages(calls));
    const [own, other] = calls.map(({ runs }) => (runs.length === 1 ? runs[0]?.graph : undefined));
    if (own && other)
      return ensure(
        ensure(this.byGraphs, own, () => new Map<Graph, Pairing>()),
        other,
        make,
      );
    const known = ensure(this.byCall, calls[0], make);
    return known.flows[1].call === calls[1] ? known : make();
  }

  /** Without `looksBack`, the step before is taken to have had rounding differences, and the result is not kept. */
  private async callsOf(step: Step, signal?: AbortSignal, looksBack = true): Promise<readonly CallComparison[]> {
    const known = this.compared.get(step);
    if (known) return known;
    const wasExact = async (): Promise<boolean> => {
      const earlier = this.stepBefore(step);
      const before = earlier && looksBack ? await this.callsOf(earlier, signal, false) : [];
      return looksBack && before.every(({ values }) => values.every(({ outcome }) => errorOf(outcome) === 0));
    };
    const compared: CallComparison[] = [];
    for (const calls of this.callPairs(step)) {
      const pairing = this.pairing(calls);
      this.isRelated ||= pairing.isRelated;
      const { places, tolerance, settings, isSameProgram } = this;
      const isStrict =
        this.isSamePlatform && tolerance.rtol <= DEFAULT_TOLERANCE.rtol && tolerance.atol <= DEFAULT_TOLERANCE.atol;
      const passages = () => this.passages(calls);
      const hasTrueLines = [this.program, this.baseline].every(
        (program, side) => calls[side]!.trace?.() ?? program.sources().every(isUnchanged),
      );
      const blaming = { passages, hasTrueLines, settings, isStrict, isSameProgram };
      compared.push(await compareCalls(calls, pairing, { places, tolerance, wasExact, signal, ...blaming }));
    }
    if (looksBack) this.compared.set(step, compared);
    return compared;
  }
}
