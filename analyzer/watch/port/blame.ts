/** Turns a value that should have agreed into a finding at the line that made it differ. */
import { basename } from 'node:path';
import { type GraphNode, isOperator, portKey } from '../../run/graph';
import type { Launch } from '../../run/run';
import type { OperatorLocation } from '../compare/types';
import type { Evidence, Findings } from './findings';
import type { Forward, Suspect } from './forward';
import { arranged, layoutsBetween } from './layouts';
import type { Measurer } from './measure';
import { familyOf, isPassing, isRandom, readersOf } from './operators';
import type { Pairing } from './pairing';
import { isSameLine } from './places';
import type { Held } from './twins';
import { mainWeight } from './units';

export const lineText = ({ file, line, launch }: OperatorLocation): string =>
  file ? `${basename(file)}:${line}` : launch.node.name;

export class Blame {
  constructor(
    private readonly forward: Forward,
    private readonly pairing: Pairing,
    private readonly findings: Findings,
    private readonly measurer: Measurer,
    /** Whether the reference draws random numbers too. */
    private readonly hasChance: boolean,
  ) {}

  async for(value: Held, evidence?: Evidence, expected?: Held): Promise<void> {
    const { findings, forward } = this;
    const suspect = forward.suspectFor(value, expected);
    const region = [...suspect.region];
    const isInherited = !forward.agrees(value) && region.some((node) => findings.blamed.has(node));
    const others = forward.sideSuspects(suspect.region, isInherited ? findings.blamed : new Set([suspect.culprit]));
    for (const node of region) findings.blamed.add(node);
    if (!isInherited) await this.explain(suspect, value, evidence, expected);
    for (const other of others) await this.explain(other, value);
  }

  private async explain(suspect: Suspect, value: Held, evidence?: Evidence, expected?: Held): Promise<void> {
    const { findings } = this;
    const region = [...suspect.region];
    const random = region.find(isRandom);
    const culprit = this.at(suspect.culprit);
    if (random && !this.hasChance) {
      const words = () =>
        `${random.type} draws random numbers here, and the reference draws none. One of the two may not be in training mode.`;
      return findings.add({ launch: this.at(random), certain: true, words });
    }
    // What comes before a random operator can still be told from the reference's.
    if (
      random &&
      !(suspect.isSure && suspect.culprit.index < random.index && !suspect.lacks && !isRandom(suspect.culprit))
    ) {
      findings.notes.add(
        `${lineText(findings.own.of(this.at(random)))} is random (${random.type}), so its result, and what is made of that, was not compared.`,
      );
    } else if (!isOperator(this.makerOf(culprit.node)) && !suspect.lacks) {
      findings.add({
        kind: 'data',
        launch: culprit,
        counterpart: expected,
        evidence,
        name: 'an input',
        certain: true,
        words: () =>
          'The data differ: the reference has no such input. To give both the same, record with --feed-from.',
      });
    } else if (suspect.lacks) this.lacking(suspect, suspect.lacks, evidence);
    else if (!this.unpairedWeight(region, evidence)) await this.computed(suspect, value, evidence, expected);
  }

  private at(node: GraphNode): Launch {
    return { run: this.forward.run, node };
  }

  /** A layer of the region that has a weight which the reference's has not, or the other way round. */
  private unpairedWeight(region: readonly GraphNode[], evidence?: Evidence): boolean {
    const { units, partners, unpaired } = this.pairing;
    for (const unit of units.own) {
      const nodes = this.forward.run.graph.nodes.filter(({ name }) =>
        unit.weights.some((weight) => weight.name === name),
      );
      const reader = nodes.flatMap(readersOf).find((node) => region.includes(node));
      const partner = partners.get(unit);
      const [extra, lacking] = [
        unit.weights.find((one) => unpaired.own.includes(one)),
        partner?.weights.find((one) => unpaired.theirs.includes(one)),
      ];
      if (!reader || !(extra ?? lacking)) continue;
      const other = partner && mainWeight(partner);
      const counterpart = other && { run: other.run, node: readersOf(other.node)[0]! };
      const words = () =>
        extra
          ? `The reference has no weight for ${extra.name}.`
          : `The reference's ${lacking?.name} has no counterpart here.`;
      this.findings.add({
        kind: 'weights',
        launch: this.at(reader),
        counterpart,
        name: (extra ?? lacking)?.name,
        evidence,
        certain: true,
        words,
        withSettings: true,
      });
      return true;
    }
    return false;
  }

  /** The line that should have held the step is where the reference has it among its own. */
  private lacking(
    { culprit, counterpart }: Suspect,
    { from: value, twin, next }: NonNullable<Suspect['lacks']>,
    evidence?: Evidence,
  ): void {
    const from = this.makerOf(value);
    // The gradients of all that the missing operator reads are not the reference's either.
    const read = new Set(counterpart!.node.operands.map(({ node }) => node));
    for (const one of this.forward.standings.values())
      if (one.agrees && one.twin?.values.some(({ node }) => read.has(node))) this.findings.blamed.add(one.value.node);
    for (const [port, given] of this.forward.run.graph.eager?.replaced ?? [])
      if (port.node === value) this.findings.blamed.add(given.node);
    const { own, theirs } = this.findings;
    const [step, source] = [theirs.of(counterpart!), theirs.of(twin)];
    const reader = value === culprit ? (this.readerOfGiven(value) ?? readersOf(value)[0] ?? from) : culprit;
    const up = (theirs.visitAt(twin)?.depth ?? 0) - (theirs.visitAt(counterpart!)?.depth ?? 0);
    const isWithReader = !isOperator(from) || up < 0 || (next && isSameLine(step, theirs.of(next)));
    const following = own.lineAfter(this.at(from), up);
    const isWithMaker = isSameLine(step, source) && isOperator(from);
    const isReturn = isWithMaker && step.code?.startsWith('return') && following?.code?.startsWith('return');
    const same = [own.of(this.at(from)), following].find((one) => one?.code !== undefined && one.code === step.code);
    const place =
      isWithMaker && !isReturn
        ? own.of(this.at(from))
        : isWithReader && !isReturn
          ? own.of(this.at(reader))
          : following;
    const words = (name: string, measures: string) =>
      same
        ? `The ${counterpart!.node.type} of this line changes its operand in the reference, and not here${measures}. A Python value that it reads may differ.`
        : `The reference takes ${name} through ${counterpart!.node.type} before it goes on, and the port does not${measures}.`;
    this.findings.add({ launch: this.at(from), place: same ?? place, counterpart, evidence, certain: true, words });
  }

  /** For a value of the reference's, the operator whose result it took the place of. */
  private makerOf(node: GraphNode): GraphNode {
    const own = this.forward.run.graph.eager?.replaced.find(([, given]) => given.node === node)?.[0];
    return own ? this.makerOf(own.node) : node;
  }

  private readerOfGiven(node: GraphNode): GraphNode | undefined {
    const given = this.forward.run.graph.eager?.replaced.find(([own]) => own.node === node)?.[1];
    return given && readersOf(given.node)[0];
  }

  private async computed(
    { culprit, counterpart, region, isSure }: Suspect,
    value: Held,
    shown?: Evidence,
    expected?: Held,
  ): Promise<void> {
    const { findings, forward } = this;
    const place = findings.own.of(this.at(culprit));
    const isOnLine = (node: GraphNode) => isOperator(node) && isSameLine(findings.own.of(this.at(node)), place);
    const next = [...region].find((node) => isOperator(node) && !isPassing(node) && !isOnLine(node));
    const theirNext = counterpart
      ? readersOf(counterpart.node).map((node) => familyOf({ run: counterpart.run, node }))
      : [];
    // If the next line does what the reference does next, the difference lies before it.
    const certain = isSure || !next || theirNext.includes(familyOf(this.at(next)));
    const last = [...region].findLast(isOnLine) ?? culprit;
    const own = forward.standings.get(portKey({ node: culprit, slot: 0 }))?.value.reading;
    const theirs = counterpart?.run.output({ node: counterpart.node, slot: 0 });
    const isShown =
      last === value.node || !isSure || !own || !theirs || own.kind === 'missing' || theirs.kind === 'missing';
    const evidence = isShown ? shown : await this.nearest(own, theirs);
    const end = lineText(findings.own.of(value));
    const words = (name: string, measures: string) =>
      certain
        ? `The inputs agree, and ${name} does not${measures}.`
        : `The inputs agree, and the reference has no value like ${name}. From here to ${end} the two do not meet again${measures}.`;
    findings.add({
      launch: this.at(culprit),
      counterpart: counterpart ?? expected,
      name: findings.own.nameOf(this.at(last)),
      evidence,
      certain,
      words,
      withSettings: true,
    });
  }

  private async nearest(own: Evidence['own'] & { shape: readonly number[] }, theirs: typeof own): Promise<Evidence> {
    const tried: Evidence[] = [];
    for (const layout of layoutsBetween(theirs.shape, own.shape)) {
      const one = arranged(theirs, layout, layout.axes ? own.shape : theirs.shape);
      tried.push({ own, theirs: one, distance: await this.measurer.distance(own, one) });
    }
    return tried.sort((a, b) => (b.distance?.difference.cosine ?? 0) - (a.distance?.difference.cosine ?? 0))[0]!;
  }
}
