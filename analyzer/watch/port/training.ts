/** Compares what a step does to each pair of weights: the gradient, the optimizer's update, and a layer's statistics. */
import { listed } from '../../common/text';
import { type GraphNode, typeOf } from '../../run/graph';
import type { GraphRun, Launch, Step } from '../../run/run';
import { originOf, portValue } from '../../source';
import { elementCount, type Reading } from '../../tensor/types';
import { readingOf } from '../subjects';
import type { Evidence, Findings } from './findings';
import { arranged, type Layout } from './layouts';
import { magnitudeOf, type Measurer } from './measure';
import { readersOf } from './operators';
import type { Pairing } from './pairing';
import { runsOf, shapeOf } from './units';

/** Rounding in float32, as a share of a weight. */
const ROUNDING = 5e-7;
/** A gradient this far below those of its layer is rounding alone, as that of a bias before BatchNorm is. */
export const NOISE = 1e-4;

/** A pair of weights in one step. */
export interface Trained {
  readonly own: Launch;
  readonly theirs: Launch;
  readonly role: string;
  readonly layout: Layout;
  /** The largest element of the reference's gradients for the weight's layer, and for the weight itself. */
  scale: number;
  ownScale: number;
}

function weightsIn(step: Step): Map<string, Launch[]> {
  const found = new Map<string, Launch[]>();
  for (const run of runsOf(step)) {
    for (const node of run.graph.nodes)
      if (node.kind === 'weight') found.set(node.name, [...(found.get(node.name) ?? []), { run, node }]);
  }
  return found;
}

export function gradientOf({ run, node }: Launch): { reading: Reading; launch?: Launch } {
  const value = portValue(run, { node, slot: 0 });
  const gradient = value.kind === 'tensor' ? value.gradient?.() : undefined;
  const origin = gradient && originOf(gradient);
  return { reading: readingOf(gradient), launch: origin && { run: origin.run, node: origin.port.node } };
}

const writerOf = ({ run, node }: Launch): Launch | undefined => {
  const writer = node.consumers.findLast((user) => user.overwrites.some((at) => user.operands[at]?.node === node));
  return writer && { run, node: writer };
};

export class Training {
  readonly pairs: Trained[] = [];
  private readonly uses: readonly [Map<string, Launch[]>, Map<string, Launch[]>];

  private constructor(
    steps: readonly [Step, Step],
    private readonly findings: Findings,
    private readonly measurer: Measurer,
  ) {
    this.uses = [weightsIn(steps[0]), weightsIn(steps[1])];
  }

  static async of(
    steps: readonly [Step, Step],
    pairing: Pairing,
    findings: Findings,
    measurer: Measurer,
  ): Promise<Training> {
    const training = new Training(steps, findings, measurer);
    for (const unit of pairing.units.own) {
      const pairs = pairing.weights.flatMap(({ own, theirs, layout }) => {
        const [here, there] = [training.uses[0].get(own.name)?.[0], training.uses[1].get(theirs.name)?.[0]];
        return here && there && unit.weights.includes(own)
          ? { own: here, theirs: there, role: own.role, layout, scale: 0, ownScale: 0 }
          : [];
      });
      const scales = (await measurer.statistics(pairs.map(({ theirs }) => gradientOf(theirs).reading))).map(
        magnitudeOf,
      );
      pairs.forEach((pair, i) => Object.assign(pair, { scale: Math.max(...scales), ownScale: scales[i] }));
      training.pairs.push(...pairs);
    }
    return training;
  }

  /** `theirs` is one of the reference's values for the weight. */
  async beside({ own: weight, layout }: Trained, own: Reading, theirs: Reading, scale?: number): Promise<Evidence> {
    const moved = arranged(theirs, layout, shapeOf(weight));
    return { own, theirs: moved, distance: await this.measurer.distance(own, moved, scale) };
  }

  initial(pair: Trained): Promise<Evidence> {
    const valueOf = ({ run, node }: Launch) => run.output({ node, slot: 0 });
    return this.beside(pair, valueOf(pair.own), valueOf(pair.theirs));
  }

  /** Undefined where the reference took no gradient of it. */
  async gradient(pair: Trained): Promise<Evidence | undefined> {
    const [own, theirs] = [gradientOf(pair.own).reading, gradientOf(pair.theirs).reading];
    if (theirs.kind === 'missing') return undefined;
    return own.kind === 'missing' ? { own, theirs } : this.beside(pair, own, theirs, pair.scale);
  }

  /** `slack` is the share of an update by which the gradients may make it differ. */
  async compareUpdates(slack: number): Promise<void> {
    const faults: { pair: Trained; evidence: Evidence; writers: (Launch | undefined)[] }[] = [];
    for (const pair of this.pairs) {
      const lasts = [pair.own, pair.theirs].map(({ node }, side) => this.uses[side]!.get(node.name)!);
      const writers = lasts.map((uses) => uses.map(writerOf).findLast(Boolean));
      const isStatistic = pair.role === 'mean' || pair.role === 'variance';
      const isInherited = readersOf(pair.own.node).some((node) => this.findings.blamed.has(node));
      if (
        writers.every((one) => !one) ||
        isInherited ||
        (!isStatistic && writers.every(Boolean) && pair.ownScale <= NOISE * pair.scale)
      )
        continue;
      const [own, theirs] = lasts.map((uses) => uses.at(-1)!).map(({ run, node }) => run.updated(node)) as [
        Reading,
        Reading,
      ];
      const evidence = await this.beside(pair, own, theirs);
      if (await this.isUpdateOff(pair, evidence, theirs, isStatistic ? undefined : writers[1], slack))
        faults.push({ pair, evidence, writers });
    }
    for (const { pair, evidence, writers } of faults) {
      const isStatistic = pair.role === 'mean' || pair.role === 'variance';
      const [launch, counterpart] = [pair.own, pair.theirs].map(
        (weight, side) => (isStatistic ? undefined : (writers[side] ?? this.anyUpdate(side))) ?? readerOf(weight),
      );
      const names = listed(
        faults.filter((one) => !['mean', 'variance'].includes(one.pair.role)).map((one) => one.pair.own.node.name),
      );
      const words = (name: string, measures: string): string => {
        if (!writers[0]) return `The reference updates ${name}, and the port does not.`;
        if (!writers[1]) return `The port updates ${name}, and the reference does not.`;
        return isStatistic
          ? `The inputs agree, and the update of ${name} does not${measures}.`
          : `The gradients agree, and the update of ${names} does not${measures}.${this.advice(
              launch!,
              counterpart!,
              faults.map((one) => one.pair.own.node.name),
            )}`;
      };
      this.findings.add({
        launch: launch!,
        counterpart,
        name: pair.own.node.name,
        evidence,
        certain: true,
        words,
        withSettings: true,
      });
    }
  }

  /** What MindSpore's optimizers do otherwise than their namesakes, whatever their settings. */
  private advice(own: Launch, theirs: Launch, names: readonly string[]): string {
    const { findings } = this;
    const here = findings.own.settingsOf(own.run, findings.own.layerAt(own));
    const there = findings.theirs.settingsOf(theirs.run, findings.theirs.layerAt(theirs));
    if (here?.className === 'AdamWeightDecay' && there?.className !== here.className)
      return ` AdamWeightDecay does not correct its moments for their bias, and the reference's optimizer is ${there?.className ?? 'another'}.`;
    const isDecayed = Boolean(here?.settings.get('weight_decay')) && names.every((name) => /gamma|beta/.test(name));
    return isDecayed
      ? ' MindSpore applies no weight decay to gamma and beta, unless the weights are given as a group with a weight_decay of its own.'
      : '';
  }

  private anyUpdate(side: number): Launch | undefined {
    return [...this.uses[side]!.values()]
      .flat()
      .map(writerOf)
      .find((one) => one?.node.pass === 'optimizer');
  }

  private async isUpdateOff(
    pair: Trained,
    { own, theirs, distance }: Evidence,
    updated: Reading,
    writer: Launch | undefined,
    slack: number,
  ): Promise<boolean> {
    const { run, node } = pair.theirs;
    const change = await this.measurer.distance(updated, run.output({ node, slot: 0 }));
    const magnitude = magnitudeOf((await this.measurer.statistics([updated]))[0]);
    if (!distance || !change) return false;
    const step = change.difference.maxAbsError;
    if (distance.difference.maxAbsError <= slack * step + ROUNDING * magnitude + this.biasOf(pair, step, magnitude))
      return false;
    // The frameworks add epsilon at different places, and a gradient near 0 is mostly rounding. Both move a few elements far.
    const isAdaptive =
      writer &&
      /Adam|RMS|Ada|Lamb|Lion/i.test(
        this.findings.theirs.settingsOf(writer.run, this.findings.theirs.layerAt(writer))?.className ?? 'Adam',
      );
    if (!isAdaptive) return true;
    const loosely = await this.measurer.distance(own, theirs, 1, { rtol: ROUNDING, atol: 0.02 * step });
    return (loosely?.difference.withinTolerance ?? 1) < 0.5;
  }

  /** Keras averages the batch's variance as it is, and the others multiply it by n / (n - 1). No port can choose. */
  private biasOf({ own, theirs, role }: Trained, step: number, magnitude: number): number {
    const frameworks = [this.findings.own, this.findings.theirs].map(({ program }) => program.run.framework);
    if (role !== 'variance' || frameworks[0] === frameworks[1] || frameworks[1] !== 'TensorFlow') return 0;
    const input = readersOf(own.node)[0]?.operands[0];
    const samples =
      elementCount((input && typeOf(input).shape) ?? []) /
      elementCount(typeOf({ node: theirs.node, slot: 0 }).shape ?? []);
    this.findings.notes.add(
      "BatchNorm's moving variance may differ by a factor n / (n - 1) of each batch's share, which Keras leaves out.",
    );
    return (step + 0.2 * magnitude) / Math.max(1, samples - 1);
  }
}

export const readerOf = ({ run, node }: { run: GraphRun; node: GraphNode }): Launch => ({
  run,
  node: readersOf(node)[0] ?? node,
});
