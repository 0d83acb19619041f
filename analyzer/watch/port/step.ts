/** Compares one step of a port with the reference's. */
import { type GraphNode, type LayerCall, type Port, portKey } from '../../run/graph';
import type { GraphRun, Launch, Step } from '../../run/run';
import { isFloat } from '../../tensor/dtype';
import { Backward, stopAfter } from './backward';
import { Blame } from './blame';
import type { Findings } from './findings';
import { Forward } from './forward';
import { type Distance, magnitudeOf, type Measurer } from './measure';
import { familyOf, isRandom, readersOf } from './operators';
import type { Pairing } from './pairing';
import { gradientOf, NOISE, readerOf, Training } from './training';
import { type Held, Twins } from './twins';
import { callsOf, layerOf, runsOf } from './units';

/** Gradients are sums that cancel, so they keep fewer digits. Without isolation, they also gather the rounding of every layer. */
const GRADIENT_SLACK = { isolated: 10, whole: 500 };
const UPDATE_SLACK = { isolated: 1e-3, whole: 0.1 };

export interface Context {
  readonly pairing: Pairing;
  readonly findings: Findings;
  readonly measurer: Measurer;
  /** The error that rounding can leave in one layer's result, as a share of its largest element. */
  readonly tolerance: number;
}

const held = (run: GraphRun, port: Port): Held => ({ run, ...port, reading: run.output(port) });

const randomIn = (step: Step): Launch[] =>
  runsOf(step).flatMap((run) =>
    run.graph.nodes.filter((node) => node.pass === 'forward' && isRandom(node)).map((node) => ({ run, node })),
  );

/** Rounding decides whether a value next to 0 passes a ReLU, and that moves a few elements of a gradient far. */
const isGradientOff = ({ error, difference }: Distance, tolerance: number): boolean =>
  error > tolerance && !(difference.cosine > 0.9999 && difference.withinTolerance >= 0.99);

/** Without isolation, those elements spread to all, and turn the gradient a little. They never scale it. */
const isWholeGradientOff = ({ error, difference: { cosine } }: Distance, tolerance: number): boolean =>
  error > tolerance && (error > UPDATE_SLACK.whole || !(cosine > 0.999) || cosine > 1 - 1e-8);

const launchIn = (run: GraphRun, layer?: LayerCall): Launch | undefined =>
  layer?.nodes.map((node) => ({ run, node })).findLast(({ node }) => node.kind === 'kernel');

const inOrder = (own: readonly Launch[], theirs: readonly Launch[]): Launch[][] =>
  own.length === theirs.length ? own.map((one, i) => [one, theirs[i]!]) : [];

export class PortStep {
  readonly forwards: Forward[] = [];
  private training!: Training;
  private twins!: Twins;

  constructor(
    private readonly own: Step,
    private readonly theirs: Step,
    private readonly context: Context,
  ) {}

  get isRandom(): boolean {
    return randomIn(this.own).length > 0;
  }

  /** How far the weights are from the reference's as the step begins. With `blames`, one that differs is a finding. */
  async drift(blames: boolean): Promise<number> {
    const { pairing, findings, measurer, tolerance } = this.context;
    this.training = await Training.of([this.own, this.theirs], pairing, findings, measurer);
    let most = 0;
    for (const pair of this.training.pairs) {
      const evidence = await this.training.initial(pair);
      const error = evidence.distance?.error ?? 0;
      if (blames && error > tolerance && most <= tolerance) {
        const words = (name: string, measures: string) =>
          `The weights differ from the start: ${name}${measures}. To give both the same, record with --feed-from.`;
        findings.add({
          kind: 'weights',
          launch: readerOf(pair.own),
          counterpart: readerOf(pair.theirs),
          name: pair.own.node.name,
          evidence,
          certain: true,
          words,
        });
      }
      // Neither a moving average nor a weight that has no effect moves the results of a training step.
      if (blames || pair.ownScale > NOISE * pair.scale || pair.scale === 0) most = Math.max(most, error);
    }
    return most;
  }

  /** Each layer of this step was given the reference's input and gradient, so that no fault hides another. */
  async compareIsolated(): Promise<void> {
    const { findings, measurer, tolerance } = this.context;
    await this.drift(false);
    for (const forward of await this.forwardPasses(0)) {
      const { run } = forward;
      const blame = this.blameIn(forward);
      for (const [port, given] of run.graph.eager?.replaced.filter(([own]) => own.node.pass === 'forward') ?? []) {
        const [own, theirs] = [run.output(port), run.output(given)];
        const distance = await measurer.distance(own, theirs);
        const isExplained =
          forward.agrees(port) &&
          (distance?.error ?? 0) <= (forward.standings.get(portKey(port))?.twin?.error ?? Infinity) * 1.01;
        if ((distance?.error ?? Infinity) <= tolerance || (distance && isExplained)) continue;
        await blame.for(
          held(run, port),
          { own, theirs, distance },
          forward.standings.get(portKey(given))?.twin?.values[0],
        );
      }
      await this.compareResults(forward, blame);
    }
    this.compareSettings(this.layerPairs());
    const twins = await Twins.among(this.theirs, 'backward', measurer);
    const scales = new Map(this.training.pairs.map((pair) => [pair.own.node, pair]));
    for (const { run } of this.forwards) {
      const { eager, nodes } = run.graph;
      const backward = new Backward(run, twins, findings, tolerance * GRADIENT_SLACK.isolated);
      await this.compareTrained(run, backward);
      const owners = new Map(
        nodes.map((node) => [eager?.gradientOf({ node, slot: 0 })?.node, node] as const).reverse(),
      );
      for (const [port, given] of eager?.replaced.filter(([own]) => own.node.pass === 'backward') ?? []) {
        const [own, theirs, of] = [run.output(port), run.output(given), owners.get(given.node)];
        const distance = await measurer.distance(own, theirs, of && scales.get(of)?.scale);
        if (distance && isGradientOff(distance, tolerance * GRADIENT_SLACK.isolated))
          await backward.blame(port, of, { own, theirs, distance });
      }
    }
    await this.training.compareUpdates(UPDATE_SLACK.isolated);
    this.compareSettings(this.optimizerPairs());
  }

  /** The step as it ran. With `trains`, its gradients and updates count too. */
  async compareWhole(drift: number, trains: boolean): Promise<void> {
    const { findings, measurer, tolerance } = this.context;
    for (const forward of await this.forwardPasses(drift)) await this.compareResults(forward, this.blameIn(forward));
    // A small fault may be lost in the rounding of the loss.
    for (const forward of findings.blamed.size === 0 ? this.forwards : []) {
      const miss = forward.nearMisses().find((one) => {
        const { counterpart } = forward.suspectFor(one);
        return counterpart && familyOf(counterpart) === familyOf(one);
      });
      const { twin } = (miss && forward.standings.get(portKey(miss))) ?? {};
      if (miss && twin)
        await this.blameIn(forward).for(miss, { own: miss.reading, theirs: twin.reading, distance: twin });
    }
    this.compareSettings(this.layerPairs());
    if (findings.blamed.size > 0 || !trains) return;
    for (const pair of this.training.pairs.toReversed()) {
      const evidence = await this.training.gradient(pair);
      const { launch } = gradientOf(pair.own);
      if (!evidence?.distance || !launch || !isWholeGradientOff(evidence.distance, tolerance * GRADIENT_SLACK.whole))
        continue;
      const twins = await Twins.among(this.theirs, 'backward', measurer);
      const backward = new Backward(launch.run, twins, findings, tolerance * GRADIENT_SLACK.whole);
      return backward.blame({ node: launch.node, slot: 0 }, undefined, evidence, gradientOf(pair.theirs).launch);
    }
    await this.training.compareUpdates(UPDATE_SLACK.whole);
    this.compareSettings(this.optimizerPairs());
  }

  private async forwardPasses(drift: number): Promise<Forward[]> {
    const { measurer, tolerance } = this.context;
    this.twins = await Twins.among(this.theirs, 'forward', measurer);
    for (const run of runsOf(this.own)) this.forwards.push(await Forward.of(run, this.twins, tolerance, drift));
    return this.forwards;
  }

  private blameIn(forward: Forward): Blame {
    const { pairing, findings, measurer } = this.context;
    return new Blame(forward, pairing, findings, measurer, randomIn(this.theirs).length > 0);
  }

  /** Eager code may compute anything for its logs, so only its losses, or else the results of its networks, must agree. */
  private async compareResults(forward: Forward, blame: Blame): Promise<void> {
    const { run } = forward;
    const resultsOf = ({ graph: { eager, results } }: GraphRun): readonly Port[] =>
      !eager
        ? results
        : eager.losses.length > 0
          ? eager.losses.slice(0, 1)
          : eager.layers.filter(({ parent, isOptimizer }) => !parent && !isOptimizer).flatMap(({ outputs }) => outputs);
    const isLast = run === run.call.runs.at(-1);
    const [expected] = runsOf(this.theirs)
      .flatMap((one) => resultsOf(one).map((port) => held(one, port)))
      .filter(({ node }) => node.pass === 'forward');
    const values = (isLast ? resultsOf(run) : []).map((port) => held(run, port));
    const floats = values.filter(
      ({ node, reading }) => node.pass === 'forward' && reading.kind !== 'missing' && isFloat(reading.dtype),
    );
    // A compiled step of Keras returns its metrics, which are means over the steps so far.
    for (const value of run.graph.eager || !this.own.rank.dialect.owns('tensorflow') ? floats : floats.slice(0, 1)) {
      const distance = expected && (await this.context.measurer.distance(value.reading, expected.reading));
      const twins = forward.standings.get(portKey(value))?.twin?.values ?? [];
      const stopsShort =
        value === floats[0] &&
        distance !== undefined &&
        distance.error > 0.01 &&
        twins.length > 0 &&
        twins.every(({ node }) => readersOf(node).length > 0);
      if (!forward.agrees(value) || stopsShort)
        await blame.for(value, expected && { own: value.reading, theirs: expected.reading, distance }, expected);
    }
  }

  private layerPairs(): (Launch | undefined)[][] {
    const { units, partners } = this.context.pairing;
    const layers = [...partners].map((pair) =>
      pair.map((unit, side) => launchIn(unit.weights[0]!.run, callsOf(unit, side ? units.theirs : units.own)[0])),
    );
    const firsts = (launches: Launch[]) =>
      launches.filter((one, i) => i === 0 || layerOf(one) !== layerOf(launches[i - 1]!));
    return [...layers, ...inOrder(firsts(randomIn(this.own)), firsts(randomIn(this.theirs)))];
  }

  private optimizerPairs(): Launch[][] {
    const optimizersIn = (step: Step) =>
      runsOf(step).flatMap(
        (run) => run.graph.eager?.layers.flatMap((one) => (one.isOptimizer && launchIn(run, one)) || []) ?? [],
      );
    return inOrder(optimizersIn(this.own), optimizersIn(this.theirs));
  }

  /** Some settings change the numbers by less than rounding does, or only at random. */
  private compareSettings(pairs: readonly (Launch | undefined)[][]): void {
    const { findings } = this.context;
    for (const [launch, counterpart] of pairs) {
      if (!launch || !counterpart || !findings.settingsAt(launch, counterpart).some(({ isFault }) => isFault)) continue;
      findings.add({ launch, counterpart, certain: true, words: () => '', withSettings: true });
      for (const node of launch.node.pass === 'forward' ? (layerOf(launch)?.nodes ?? []) : [])
        findings.blamed.add(node);
    }
  }

  /** A weight that gets a gradient on one side alone. MindSpore gives zeros for none. */
  private async compareTrained(run: GraphRun, backward: Backward): Promise<void> {
    const { findings, measurer } = this.context;
    const isTraining = (side: 'own' | 'theirs') => this.training.pairs.some((pair) => gradientOf(pair[side]).launch);
    for (const pair of isTraining('own') && isTraining('theirs') ? this.training.pairs : []) {
      const [given, theirs] = [gradientOf(pair.own), gradientOf(pair.theirs)];
      const port = run.graph.eager?.replaced.find(([, one]) => one.node === given.launch?.node)?.[0];
      const reading = port ? run.output(port) : given.reading;
      const own = {
        reading,
        launch: magnitudeOf((await measurer.statistics([reading]))[0]) > 0 ? given.launch : undefined,
      };
      if (Boolean(own.launch) === Boolean(theirs.launch) || (theirs.launch && pair.ownScale <= NOISE * pair.scale))
        continue;
      const stop = theirs.launch && stopAfter(pair.own);
      const words = (name: string) =>
        own.launch
          ? `${name} gets a gradient here, and none in the reference.`
          : `${name} gets no gradient here, and one in the reference.`;
      if (stop)
        backward.stopped(stop, pair.own.node, { own: own.reading, theirs: theirs.reading }, readerOf(pair.theirs));
      else if (findings.blamed.size === 0 || !given.launch || !theirs.launch)
        findings.add({
          launch: readerOf(pair.own),
          counterpart: readerOf(pair.theirs),
          name: pair.own.node.name,
          certain: true,
          words,
        });
      readersOf(pair.own.node).forEach((node: GraphNode) => findings.blamed.add(node));
    }
  }
}
