/** Decides which line each difference of a call comes from, and how sure that is. */
import { groupBy, once } from '../../common/collections';
import type { GraphNode } from '../../run/graph';
import type { Op } from '../../source/match/flow';
import { readingOf } from '../subjects';
import { errorOf, MOST_GROWTH } from './drift';
import { type Cause, Causes } from './lines/causes';
import { editAt, gradientSuspects, novelIn, placesOf } from './lines/edits';
import type { Passage, Passages } from './lines/passages';
import { outputsOf } from './lines/variables';
import type { MeasuredCall } from './measured';
import { differs, type Onset, onsetFinder } from './onsets';
import type { Settings } from './settings';
import { both, type Side, SIDES } from './sides';
import type { ComparedValue, Finding, OperatorLocation, Setting } from './types';

/** A share of a typical element that no reordering of float32 arithmetic reaches in one line. */
const MOST_ROUNDING = 4e-6;
/** Kernels that are not deterministic give any number of values that differ in their last bits. */
const MOST_FAINT_VALUES = 32;

export interface Blaming {
  readonly passages: () => Passages;
  /** False if a dump's lines were inferred from another version of its source. */
  readonly hasTrueLines: boolean;
  readonly settings: Settings;
  /** Whether a changed line or setting is allowed only rounding, whatever the tolerance. */
  readonly isStrict: boolean;
  /** Whether the two runs are known to be of the same code and settings. */
  readonly isSameProgram: () => boolean;
}

const kindOf = ({ outcome: { state } }: ComparedValue) =>
  state === 'shape' || state === 'dtype' ? state : 'computation';

export const isChange = ({ edit, settings }: Finding): boolean => edit !== undefined || settings.length > 0;

export class Blame {
  private readonly causes = once(() => this.causesAbove(Infinity));

  private readonly allCode = both((side) =>
    once(() => {
      const kernels = this.call.pairing.flows[side].ops.filter(({ node }) => node.kind === 'kernel');
      return new Set(kernels.map((op) => this.call.placeOf(side, op).code));
    }),
  );

  constructor(
    private readonly call: MeasuredCall,
    private readonly context: Blaming,
  ) {}

  async findings(): Promise<Finding[]> {
    const { outcomes, inputErrors, pairing } = this.call;
    const isFaint = (i: number): boolean =>
      this.context.isStrict && !differs(outcomes[i]!) && errorOf(outcomes[i]!) > MOST_GROWTH * inputErrors[i]!;
    const faint = [...outcomes.keys()].filter(isFaint).slice(0, MOST_FAINT_VALUES);
    if (!this.call.hasDifference && !pairing.isRewired && faint.length === 0) return [];

    const found = pairing.isRewired && this.context.hasTrueLines ? await this.atEdits() : [];
    const onsetAt = onsetFinder(pairing, outcomes);
    for (const onset of outcomes.flatMap((outcome, i) => (differs(outcome) && onsetAt(i)) || []))
      found.push(await this.at(onset, this.causes()));
    for (const onset of faint.flatMap((i) => onsetAt(i) ?? [])) {
      const error = errorOf(outcomes[onset.index]!);
      const finding = await this.at(onset, this.causesAbove(error / MOST_GROWTH));
      if (!finding.doubt && (finding.settings.length > 0 || (finding.edit && error > MOST_ROUNDING)))
        found.push(finding);
    }
    // A change in the forward pass also changes the way back, and a guess is of no use beside a cause.
    const isForward = found.some(({ pass, kind, doubt }) => pass === 'forward' && kind !== 'gradient' && !doubt);
    const kept = found.filter((one) => !isForward || (one.pass !== 'backward' && one.kind !== 'gradient'));
    const sure = kept.filter(({ doubt }) => !doubt);
    const isExplained = sure.some((one) => isChange(one) || one.pass !== 'input');
    const keyOf = ({ kind, place: { file, line, instance, launch }, value }: Finding): string =>
      kind === 'weights' || kind === 'data' ? value.name : `${file}:${line ?? launch.node.name} ${instance}`;
    const shown = kept.filter((one) => !isExplained || isChange(one) || (!one.doubt && one.place.file));
    return [...groupBy(shown, keyOf).values()].map((alike) => alike.find(({ doubt }) => !doubt) ?? alike[0]!);
  }

  private causesAbove(threshold: number): Causes {
    return new Causes(this.call, this.context.passages(), this.context.settings, threshold);
  }

  /** Gradients come out of a line that only asks for them. */
  private isOfGradients({ passage, evidence }: Cause): boolean {
    const wires = evidence ? this.call.wiresOf(evidence.variable) : [];
    if (!wires.some((wire) => wire?.op.node.pass === 'backward')) return false;
    return !passage.isEdited || gradientSuspects(this.context.passages().all).stopsGradient;
  }

  /** A line that hands on another tensor, or that is gone, has no operator whose result could differ. */
  private async atEdits(): Promise<Finding[]> {
    const { all, outermost } = this.context.passages();
    const found: Finding[] = [];
    for (const passage of [
      ...all.filter(({ isEdited }) => isEdited),
      ...outermost.map((one) => one.passages.at(-1)!),
    ]) {
      const evidence = await this.causes().differing(outputsOf(passage));
      const cause = evidence && (await this.causes().of(passage, evidence));
      const finding = typeof cause === 'object' && !this.isOfGradients(cause) && this.atLine(cause);
      if (finding && isChange(finding)) found.push(finding);
    }
    return found;
  }

  private async at(onset: Onset, causes: Causes): Promise<Finding> {
    const value = this.call.values[onset.index]!;
    const { wires, updates } = this.call.pairing.pairs[onset.index]!;
    const passages = this.context.passages();
    const passage = this.context.hasTrueLines ? passages.around(passages.statementOf(value.place.launch)) : undefined;
    const { node } = wires[0].op;
    if (!updates && (node.kind === 'input' || node.kind === 'weight')) return this.atSource(node, value, passage);
    const isOneSided = updates?.some((weight, side) => weight === wires[side]);
    const isBackward = onset.between.flat().some((op) => op.node.pass === 'backward');
    const cause = passage && !isBackward && !isOneSided ? await causes.of(passage) : undefined;
    if ((typeof cause === 'object' && this.isOfGradients(cause)) || isBackward || (isOneSided && !passage?.isEdited))
      return this.atGradient(onset, value, Boolean(isOneSided));
    const finding = typeof cause === 'object' ? this.atLine(cause, value, onset) : this.atOperator(onset, value);
    return cause === 'outside' ? { ...finding, doubt: 'unread' } : finding;
  }

  /** A learning rate is a weight to the graph, and a setting to the user. */
  private atSource({ kind, name }: GraphNode, value: ComparedValue, passage?: Passage): Finding {
    const { place, baselinePlace: baseline } = value;
    const found = { pass: 'input', place, baseline, value } as const;
    if (kind === 'input') return { ...found, kind: 'data', settings: [] };
    const ofOptimizer = place.launch.node.pass === 'optimizer' ? this.settingsOf('optimizer') : [];
    const named = ofOptimizer.filter((setting) => name.includes(setting.name.split(/[.[]/)[0]!));
    if (named.length > 0) return this.atObject({ ...found, kind: 'setting', pass: 'optimizer', settings: named });
    const owns = ({ owner }: Setting): boolean => name.includes(owner?.path ?? '\0');
    return { ...found, kind: 'weights', settings: passage ? this.causes().settingsOf(passage).filter(owns) : [] };
  }

  private atLine(cause: Cause, given?: ComparedValue, onset?: Onset): Finding {
    const { evidence, isBlind, inputError } = cause;
    const passages = this.context.passages();
    const { passage, edit, settings, isKnown } = editAt(cause, (one) => this.causes().settingsOf(one));
    const isHere = given && !evidence && passages.around(passages.statementOf(given.place.launch)) === passage;
    const lines = placesOf(passage, this.call);
    const [place, baseline] = isHere
      ? [given.place, passage.statements[1].length ? given.baselinePlace : lines[1]]
      : lines;
    const [reading, baselineReading] = both((side) => readingOf(evidence?.variable.values[side]));
    const { name = '' } = evidence?.variable ?? {};
    const value = evidence
      ? { name, place, baselinePlace: baseline, reading, baselineReading, outcome: evidence.outcome }
      : given!;
    const pass = isHere ? place.launch.node.pass : 'forward';
    const isOptimizers = pass === 'optimizer' && !edit && settings.length === 0;
    const own = isOptimizers ? this.settingsOf('optimizer') : settings;
    const found = { kind: kindOf(value), pass, place, baseline, value, edit, settings: own } as const;
    // Several edited statements in a row have no values in between that could be compared.
    const lineCount = new Set((isHere ? onset!.between[0] : []).map((op) => this.call.placeOf(0, op).line)).size;
    const isVague =
      passage.isEdited && SIDES.some((side) => novelIn(passage, side).length > 1) && lineCount !== 1 && edit !== 'flow';
    if (isBlind) return { ...found, doubt: 'unread' };
    if (!isKnown || isVague) return { ...found, doubt: 'candidates' };
    return { ...found, doubt: this.mayBeMagnified(found, inputError) ? 'magnified' : undefined };
  }

  /** In the framework's own code, or where the source is not at hand. */
  private atOperator(onset: Onset, value: ComparedValue): Finding {
    const [added, gone] = both((side) => this.editedAt(side, onset.between[side]));
    const [place, baseline] = [added ?? value.place, gone ?? value.baselinePlace];
    const { pass } = place.launch.node;
    const edit = gone ? (added ? 'changed' : 'removed') : added && 'inserted';
    const settings = place.file ? [] : this.settingsAround(onset.between.flat(), pass);
    const found = { kind: kindOf(value), pass, place, baseline, value, edit, settings } as const;
    if (settings.length > 0) {
      const owners = new Set(settings.map(({ owner }) => owner?.role ?? owner?.madeAt?.line));
      return this.atObject({ ...found, kind: 'setting', doubt: owners.size > 1 ? 'candidates' : undefined });
    }
    if (onset.isBlind || (!onset.hasSameInputs && !(added && gone))) return { ...found, doubt: 'unread' };
    if (place.isGuess && !edit) return { ...found, doubt: 'candidates' };
    const inputError = this.call.inputErrors[onset.index]!;
    return { ...found, doubt: this.mayBeMagnified(found, inputError) ? 'magnified' : undefined };
  }

  /** Where the forward values agree, only the source shows which line sends the gradient another way. */
  private atGradient(onset: Onset, value: ComparedValue, isOneSided: boolean): Finding {
    const { all } = this.context.passages();
    const [own, other] = onset.between.map((ops) => String(ops.map(({ node }) => node.type).sort()));
    const isSameWay = onset.hasSameInputs && own === other && !isOneSided;
    const { passages, stopsGradient } = gradientSuspects(all);
    const isAt = ({ statements }: Passage): boolean =>
      statements[0].some(({ visit: { location } }) => location.line === value.place.line);
    const passage = passages.find(isAt) ?? passages.at(-1);
    const plain = isOneSided
      ? this.atIdleWeight(onset, value)
      : ({ ...this.atOperator(onset, value), kind: 'gradient' } as const);
    if (plain.settings.length > 0 && !stopsGradient) return { ...plain, kind: 'setting' };
    if (!passage) return isSameWay ? plain : { ...plain, doubt: 'candidates' };
    const [place, baseline] = placesOf(passage, this.call);
    const isSure = stopsGradient ? passages.length === 1 : isSameWay && isAt(passage);
    const { edit } = editAt({ passage, settings: [] }, () => []);
    return {
      ...plain,
      pass: 'backward',
      place,
      baseline,
      edit,
      settings: [],
      doubt: isSure ? undefined : 'candidates',
    };
  }

  /** A weight that only one run updates shows at the first line that reads it. */
  private atIdleWeight({ index }: Onset, value: ComparedValue): Finding {
    const { wires, updates = wires } = this.call.pairing.pairs[index]!;
    const [place, baseline] = both((side) => this.call.placeOf(side, updates[side].op));
    const onlyUpdatedIn = wires[0] === updates[0] ? 'baseline' : 'run';
    const found = { kind: 'gradient', pass: 'backward', place, baseline, value, onlyUpdatedIn } as const;
    const settings = this.settingsOf('optimizer').filter(({ name }) => name === 'class');
    return settings.length > 0 ? this.atObject({ ...found, pass: 'optimizer', settings }) : { ...found, settings };
  }

  /** An unchanged line may only have made a small difference large, as a comparison does. */
  private mayBeMagnified(finding: Finding, inputError: number): boolean {
    return !isChange(finding) && inputError > 0 && !this.context.isSameProgram();
  }

  private settingsOf(role: 'optimizer' | 'loss'): Setting[] {
    return this.context.settings.all().filter(({ owner }) => owner?.role === role);
  }

  /** Those of the objects that may have made operators which have no line. */
  private settingsAround(ops: readonly Op[], pass: string): Setting[] {
    if (pass === 'optimizer') return this.settingsOf('optimizer');
    const others = this.context.settings.all().filter(({ owner }) => owner?.role !== 'optimizer');
    const scopes = new Set(ops.flatMap(({ node }) => node.scope.flatMap(({ name, className }) => [name, className])));
    const weights = ops.flatMap(({ operands }) => operands.flatMap(({ op }) => op.weights));
    const owning = others.filter(({ owner }) => owner?.path && weights.some(({ name }) => name.includes(owner.path!)));
    const scoped = others.filter(({ owner }) => scopes.has(owner?.className));
    return [owning, scoped, this.settingsOf('loss')].find(({ length }) => length > 0) ?? others;
  }

  /** Moves a finding to the line that made the object. */
  private atObject(finding: Finding): Finding {
    const { madeAt, baseline, path } = finding.settings[0]?.owner ?? {};
    const place = { ...finding.place, ...madeAt, instance: path };
    return { ...finding, place, baseline: { ...finding.baseline, ...baseline } };
  }

  /** The first operator on the way whose line the other run does not have. */
  private editedAt(side: Side, ops: readonly Op[]): OperatorLocation | undefined {
    const places = ops.map((op) => this.call.placeOf(side, op));
    return places.find(({ code }) => code && !this.allCode[1 - side]!().has(code));
  }
}
