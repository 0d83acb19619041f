/** Compares runs whose code differs: a port with its original, or compiled code with the same code run eagerly. */
import { ensure, once } from '../../common/collections';
import { UserError } from '../../common/errors';
import { portKey } from '../../run/graph';
import type { Run, Step } from '../../run/run';
import { openProgram, originOf, type Program } from '../../source';
import type { Tolerance } from '../../tensor/difference';
import { missing } from '../../tensor/types';
import type { Value } from '../../tensor/value';
import type { CompareOptions } from '../compare/comparer';
import type { ComparedValue, Comparison, StepComparison, Unpaired } from '../compare/types';
import { earlyEnd } from '../../run/unseen';
import { Findings } from './findings';
import { arranged } from './layouts';
import { Measurer } from './measure';
import { type Pairing, pairWeights } from './pairing';
import { Places } from './places';
import { type Context, PortStep } from './step';
import { runsOf } from './units';

export { flattenedImages, type Layout } from './layouts';
export { dropoutsIn } from './operators';
export { faultOfMapping, type Mapping, type Pairing, pairWeights } from './pairing';
export { gradientOf } from './training';
export { callsOf, mainWeight, runsOf, unitsOf } from './units';

/** One operator's rounding, as a share of `rtol`. */
const ROUNDING_SHARE = 0.1;
/** Once the weights are this far apart, a fault cannot be told from rounding that has grown. */
const MOST_DRIFT = 1e-4;

const isEager = ({ recording }: Run): boolean => recording?.mode === 'eager';

export const isPort = (run: Run, baseline: Run): boolean =>
  isEager(run) ||
  isEager(baseline) ||
  (run.framework !== baseline.framework && Boolean(run.recording && baseline.recording));

interface Outcome {
  readonly steps: ReadonlyMap<number, StepComparison>;
  readonly comparison: Comparison;
}

export class PortComparer {
  private readonly own: Places;
  private readonly theirs: Places;
  private readonly twins = new Map<number, Map<string, Value>>();
  private outcome?: { readonly count: number; readonly result: Promise<Outcome> };

  private readonly pairing = once((): Pairing => {
    const [first] = this.commonSteps();
    if (first === undefined) throw new UserError('The dumps have nothing in common: no step of a rank is in both.');
    return pairWeights(...this.stepsNumbered(first), this.program.run.recording?.fed?.weights);
  });

  constructor(
    readonly program: Program,
    readonly baseline: Program,
    readonly tolerance: Tolerance,
  ) {
    [this.own, this.theirs] = [new Places(program), new Places(baseline)];
  }

  /** A value has a counterpart once its step has been compared. */
  baselineOf(value: Value): Value {
    const origin = originOf(value);
    if (!origin) return missing('only a variable or a weight has a value in the baseline');
    const { run, port } = origin;
    const pair = this.pairing().weights.find(({ own }) => port.node.kind === 'weight' && own.name === port.node.name);
    const { number } = run.call.step;
    const other =
      pair &&
      this.commonSteps().includes(number) &&
      runsOf(this.stepsNumbered(number)[1]).flatMap((one) =>
        one.graph.nodes.filter(({ name }) => name === pair.theirs.name).map((node) => one.output({ node, slot: 0 })),
      )[0];
    if (other) return { kind: 'tensor', read: () => arranged(other, pair.layout, pair.own.shape) };
    return (
      this.twins.get(number)?.get(`${run.graph.id} ${portKey(port)}`) ?? missing('no value of the reference is near it')
    );
  }

  async compareStep(step: Step, signal?: AbortSignal): Promise<StepComparison> {
    const empty = { step: step.number, rank: step.rank.id, values: [], divergences: [], unpaired: [] };
    if (step.rank !== this.program.run.ranks[0]) return empty;
    const count = this.commonSteps().length;
    if (this.outcome?.count !== count) this.outcome = { count, result: this.compareAll({ signal }) };
    const { steps } = await this.outcome.result.catch((error: unknown) => {
      this.outcome = undefined;
      throw error;
    });
    return steps.get(step.number) ?? empty;
  }

  async compare(options: CompareOptions = {}): Promise<Comparison> {
    return (await this.compareAll(options)).comparison;
  }

  private commonSteps(): number[] {
    const theirs = new Set(this.baseline.run.ranks[0]?.stepNumbers());
    return this.program.run.ranks[0]?.stepNumbers().filter((number) => theirs.has(number)) ?? [];
  }

  private stepsNumbered(number: number, program = this.program): [Step, Step] {
    return [program.run.ranks[0]!.step(number), this.baseline.run.ranks[0]!.step(number)];
  }

  /** The faults of the run in which each layer was given the reference's values, if this is that reference. */
  private async isolated(context: Omit<Context, 'pairing' | 'findings'>, wanted: (step: number) => boolean) {
    const { fed } = this.program.run.recording ?? {};
    const run = fed?.reference === this.baseline.run.recording?.startedAt ? fed?.isolated?.() : undefined;
    const numbers =
      run?.ranks[0]
        ?.stepNumbers()
        .filter((number) => wanted(number) && this.baseline.run.ranks[0]?.stepNumbers().includes(number)) ?? [];
    if (!run || numbers.length === 0) return undefined;
    const program = await openProgram(run);
    const findings = new Findings(new Places(program), this.theirs);
    const pairing = pairWeights(...this.stepsNumbered(numbers[0]!, program), fed?.weights);
    for (const number of numbers) {
      findings.blamed.clear();
      await new PortStep(...this.stepsNumbered(number, program), { ...context, pairing, findings }).compareIsolated();
    }
    return { findings, isWhole: run.problems.length === 0 && !findings.isPartial };
  }

  private async compareAll({ signal, steps: wanted = () => true, onProgress }: CompareOptions): Promise<Outcome> {
    const [pairing, numbers] = [this.pairing(), this.commonSteps().filter(wanted)];
    if (numbers.length === 0) throw new UserError('The dumps have nothing in common: no step of a rank is in both.');
    const measurer = new Measurer(this.tolerance, signal);
    const tolerance = this.tolerance.rtol * ROUNDING_SHARE;
    const isolated = await this.isolated({ measurer, tolerance }, wanted);
    const [steps, notes] = [new Map<number, StepComparison>(), new Set(isolated?.findings.notes)];
    const faults = isolated?.findings.inOrder() ?? [];
    let isRandom = false;
    for (const [position, number] of numbers.entries()) {
      onProgress?.(number, position / numbers.length);
      const [own, theirs] = this.stepsNumbered(number);
      const findings = new Findings(this.own, this.theirs);
      const step = new PortStep(own, theirs, { pairing, findings, measurer, tolerance });
      const drift = await step.drift(number === 0);
      if (position > 0 && drift > MOST_DRIFT) {
        notes.add(
          `From step ${number} on, rounding has moved the weights apart, so the run as a whole was not compared further.`,
        );
        break;
      }
      if (findings.divergences.length === 0) await step.compareWhole(drift, drift <= tolerance);
      const divergences =
        faults.length > 0
          ? faults.map((one) => ({ ...one, place: this.own.relocate(one.place, own) }))
          : findings.inOrder();
      steps.set(number, {
        step: number,
        rank: own.rank.id,
        values: [
          ...divergences.map(({ value }) => value),
          ...this.valuesOf(step, number).filter(({ outcome }) => outcome.state === 'agrees'),
        ],
        divergences,
        unpaired: this.unpaired(pairing),
      });
      for (const note of isolated ? [] : findings.notes) notes.add(note);
      isRandom = step.isRandom && findings.blamed.size > 0;
      if (divergences.length > 0 || isRandom) break;
    }
    const values = [...steps.values()].flatMap((one) => one.values);
    const shown = [...steps.values()].at(-1)!;
    if (values.length + shown.divergences.length === 0)
      throw new UserError('The dumps have nothing in common: no value is the same in both.');
    const gaps = [
      ...notes,
      ...pairing.ambiguous.map(
        ({ unit }) => `${unit.name} could be one of several layers of the reference, so its weights were not compared.`,
      ),
    ];
    const failures = [this.program, this.baseline].flatMap(({ run }) => earlyEnd(run));
    gaps.push(...failures);
    if (measurer.unread > 0) gaps.push(`${measurer.unread} values could not be read.`);
    const isSound =
      measurer.unread +
        failures.length +
        pairing.ambiguous.length +
        this.program.run.problems.length +
        this.baseline.run.problems.length ===
      0;
    const differing = values.filter(({ outcome }) => outcome.state === 'differs').length;
    const complete = isSound && (isolated?.isWhole ?? !isRandom);
    return {
      steps,
      comparison: {
        shown,
        paired: values.length,
        differing,
        drifting: 0,
        settings: shown.divergences.flatMap((one) => one.settings ?? []),
        steps: [...steps.keys()],
        gaps,
        complete,
      },
    };
  }

  private valuesOf({ forwards }: PortStep, number: number): ComparedValue[] {
    const twins = ensure(this.twins, number, () => new Map<string, Value>());
    return forwards
      .flatMap(({ standings }) => [...standings.values()])
      .flatMap(({ value, twin, agrees }) => {
        if (!twin) return [];
        twins.set(`${value.run.graph.id} ${portKey(value)}`, { kind: 'tensor', read: () => twin.reading });
        const [place, baselinePlace] = [this.own.locator.of(value), this.theirs.locator.of(twin.values[0]!)];
        const outcome = { state: agrees ? 'agrees' : 'differs', difference: twin.difference } as const;
        return {
          name: value.node.type,
          place,
          baselinePlace,
          reading: value.reading,
          baselineReading: twin.reading,
          outcome,
        };
      });
  }

  private unpaired({ unpaired }: Pairing): Unpaired[] {
    return [
      ...unpaired.own.map((weight) => ({ side: 'run' as const, name: weight.name, place: this.own.of(weight) })),
      ...unpaired.theirs.map((weight) => ({
        side: 'baseline' as const,
        name: weight.name,
        place: this.theirs.of(weight),
      })),
    ];
  }
}
