/** One call of the run beside one of the baseline, with every pair of values measured. */
import { once } from '../../common/collections';
import type { CompiledCall, Launch } from '../../run/run';
import { portValue } from '../../source';
import type { Op, Wire } from '../../source/match/flow';
import type { Tolerance } from '../../tensor/difference';
import { missing, type Reading } from '../../tensor/types';
import { readingOf } from '../subjects';
import { withDrift } from './drift';
import type { Variable } from './lines/variables';
import type { Locator } from './locator';
import { differs } from './onsets';
import { outcomesOf, type Trial } from './outcomes';
import { type Pair, type Pairing, wireOf } from './pairing';
import { both, type Both, type Side } from './sides';
import type { ComparedValue, OperatorLocation, Outcome } from './types';

export interface Measuring {
  readonly places: Both<Locator>;
  readonly tolerance: Tolerance;
  readonly wasExact: () => Promise<boolean>;
  readonly signal?: AbortSignal;
}

const POSTPONED: Trial = { readings: both(() => missing('all that came of it is equal')), isShaped: false };

export class MeasuredCall {
  /** These three are in the order of the pairs. */
  values: readonly ComparedValue[] = [];
  outcomes: readonly Outcome[] = [];
  inputErrors: readonly number[] = [];

  private readonly indexes = once(
    () =>
      new Map(this.pairing.pairs.flatMap(({ wires, updates }, i) => (updates ? [] : wires.map((wire) => [wire, i])))),
  );

  private constructor(
    readonly calls: Both<CompiledCall>,
    readonly pairing: Pairing,
    private readonly options: Measuring,
  ) {}

  static async of(calls: Both<CompiledCall>, pairing: Pairing, options: Measuring): Promise<MeasuredCall> {
    const call = new MeasuredCall(calls, pairing, options);
    const { pairs } = pairing;
    const { tolerance, wasExact, signal } = options;
    const trialOf = (pair: Pair): Trial => ({
      readings: both((side) => call.read(pair, side)),
      isShaped: pair.shapes !== undefined || pair.wires[0].op.node.kind !== 'kernel',
    });
    // What went into a training step can be costly to establish, and matters only if something that came of it differs.
    const updated = new Set(pairs.flatMap(({ updates }) => updates?.[0] ?? []));
    const wentIn = ({ updates, wires: [wire] }: Pair): boolean =>
      !updates && (updated.has(wire) || (updated.size > 0 && wire.op.node.kind === 'input'));
    const postponed = [...pairs.keys()].filter((i) => wentIn(pairs[i]!));
    const isPostponed = new Set(postponed);
    const trials = pairs.map((pair, i) => (isPostponed.has(i) ? POSTPONED : trialOf(pair)));
    const measured = await outcomesOf(trials, tolerance, signal);
    const isEqual = ({ state, difference }: Outcome, i: number): boolean =>
      state === 'unread' ? !pairs[i]!.updates : state === 'agrees' && difference?.maxAbsError === 0;
    if (pairing.isRewired || !measured.every(isEqual)) {
      const late = postponed.map((i) => (trials[i] = trialOf(pairs[i]!)));
      (await outcomesOf(late, tolerance, signal)).forEach((outcome, k) => (measured[postponed[k]!] = outcome));
    }
    const weightsDiffer = pairs.some(
      ({ wires }, i) => wires[0].op.node.kind === 'weight' && measured[i]!.difference?.maxAbsError,
    );
    Object.assign(call, withDrift(pairing, measured, tolerance, !weightsDiffer || (await wasExact())));
    call.values = pairs.map(({ name, wires }, i): ComparedValue => {
      // Most places are never shown.
      const [own, other] = both((side) => once(() => call.placeOf(side, wires[side].op)));
      const [reading, baselineReading] = trials[i]!.readings;
      return {
        name,
        reading,
        baselineReading,
        outcome: call.outcomes[i]!,
        get place() {
          return own();
        },
        get baselinePlace() {
          return other();
        },
      };
    });
    return call;
  }

  get hasDifference(): boolean {
    return this.outcomes.some(differs);
  }

  launchOf(side: Side, { runIndex, node }: Op): Launch {
    return { run: this.calls[side].runs[runIndex]!, node };
  }

  opOf(side: Side, { run, node }: Launch): Op | undefined {
    return this.pairing.flows[side].runs[this.calls[side].runs.indexOf(run)]?.[node.index];
  }

  placeOf(side: Side, op: Op): OperatorLocation {
    return this.options.places[side].of(this.launchOf(side, op));
  }

  wiresOf({ values }: Variable): Both<Wire | undefined> {
    return both((side) => wireOf(this.pairing.flows[side], this.calls[side], values[side]));
  }

  /** Of a value of either side against its partner. */
  outcomeOf(wire: Wire | undefined): Outcome | undefined {
    return wire && this.outcomes[this.indexes().get(wire) ?? -1];
  }

  /** Of what a variable holds in the two runs, which need not be partners. */
  async measure(variable: Variable): Promise<Outcome> {
    const [own, other] = this.wiresOf(variable);
    const readings = both((side) => readingOf(variable.values[side]));
    const isPair = own && own.op.node.kind !== 'weight' && this.pairing.partners.inBaseline.get(own) === other;
    const [shape, otherShape] = readings.map((reading) => reading.kind !== 'missing' && String(reading.shape));
    const known = isPair && shape === otherShape ? this.outcomeOf(own) : undefined;
    if (known && known.state !== 'unread') return known;
    return (await outcomesOf([{ readings, isShaped: true }], this.options.tolerance, this.options.signal))[0]!;
  }

  private read({ wires, updates, shapes }: Pair, side: Side): Reading {
    const { op, slot } = (updates ?? wires)[side];
    const { run, node } = this.launchOf(side, op);
    return updates ? run.updated(node) : readingOf(portValue(run, { node, slot }, shapes?.[side]));
  }
}
