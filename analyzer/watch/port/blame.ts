/** Turns a value that should have agreed into a finding at the line that made it differ. */
import { basename } from 'node:path';
import { type GraphNode, isOperator, portKey } from '../../run/graph';
import type { Launch } from '../../run/run';
import type { OperatorLocation } from '../compare/types';
import type { Evidence, Findings } from './findings';
import type { Forward, Suspect } from './forward';
import { arranged, layoutsBetween } from './layouts';
import type { Measurer } from './measure';
import { blameMissingStep, makerOf } from './missing-step';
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
    const random = forward.agrees(value)
      ? undefined
      : region.find((node) => isRandom(node) && !findings.blamed.has(node));
    if (random) return this.chance(random, region);
    const isInherited = !forward.agrees(value) && region.some((node) => findings.blamed.has(node));
    const others = forward.sideSuspects(suspect.region, isInherited ? findings.blamed : new Set([suspect.culprit]));
    for (const node of region) findings.blamed.add(node);
    if (!isInherited) await this.explain(suspect, value, evidence, expected);
    for (const other of others) await this.explain(other, value);
  }

  /** What a random operator is given can still be told from the reference's. */
  private async chance(random: GraphNode, region: readonly GraphNode[]): Promise<void> {
    const { findings, forward } = this;
    const [given] = random.operands;
    if (given && !forward.agrees(given))
      await this.for({ run: forward.run, ...given, reading: forward.run.output(given) });
    for (const node of region) findings.blamed.add(node);
    const launch = this.at(random);
    if (!this.hasChance) {
      const words = () =>
        `${random.type} draws random numbers here, and the reference draws none. One of the two may not be in training mode.`;
      return findings.add({ launch, certain: true, words });
    }
    const place = findings.own.of(launch);
    const later = region.find(
      (node) => node.index > random.index && isOperator(node) && !isPassing(node) && !isRandom(node),
    );
    const rest = later ? `, and what ${lineText(findings.own.of(this.at(later)))} makes of that,` : '';
    findings.notes.add(`${lineText(place)} is random (${random.type}), so its result${rest} was not compared.`);
    findings.isPartial ||= later !== undefined;
  }

  private async explain(suspect: Suspect, value: Held, evidence?: Evidence, expected?: Held): Promise<void> {
    const { findings } = this;
    const region = [...suspect.region];
    const culprit = this.at(suspect.culprit);
    if (!isOperator(makerOf(culprit).node) && !suspect.lacks) {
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
    } else if (suspect.lacks) blameMissingStep(this.forward, findings, suspect, suspect.lacks, evidence);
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
