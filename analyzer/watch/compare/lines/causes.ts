/** Follows a difference back through the variables of both runs, to the passage whose inputs agree. */
import { ensure } from '../../../common/collections';
import { tracedObjectOf } from '../../../source';
import type { Op, Wire } from '../../../source/match/flow';
import { errorOf } from '../drift';
import type { MeasuredCall } from '../measured';
import { differs } from '../onsets';
import { changeOf, type Settings, valueText } from '../settings';
import { both, type Side, SIDES } from '../sides';
import type { Outcome, Setting } from '../types';
import { type FramePair, type Passage, type Passages, returnedBy } from './passages';
import { inputsOf, leavesOf, type Variable, writes } from './variables';

export interface Evidence {
  readonly variable: Variable;
  readonly outcome: Outcome;
}

export interface Cause {
  readonly passage: Passage;
  /** The tensor that it left different, if the search passed through one. */
  readonly evidence?: Evidence;
  readonly settings: readonly Setting[];
  /** Some tensor that it read could not be set beside the one that the baseline's line read. */
  readonly isBlind: boolean;
  readonly inputError: number;
}

/** The difference may have come from outside the lines, as with a weight. */
type Found = Cause | 'outside';

const isTensor = ({ values }: Variable): boolean => values.some((value) => value?.kind === 'tensor');

export class Causes {
  private readonly known = new Map<Passage, Map<FramePair | undefined, Promise<Found>>>();

  /** An error above the `threshold` counts as a difference, even within the tolerance. */
  constructor(
    private readonly call: MeasuredCall,
    private readonly passages: Passages,
    private readonly settings: Settings,
    private readonly threshold = Infinity,
  ) {}

  /** With `until`, only what the passage did before it called that function counts. */
  async of(passage: Passage, evidence?: Evidence, until?: FramePair): Promise<Found> {
    const byCallee = ensure(this.known, passage, () => new Map<FramePair | undefined, Promise<Found>>());
    const found = await ensure(byCallee, until, () => this.search(passage, until));
    return typeof found === 'string' || found.evidence ? found : { ...found, evidence };
  }

  /** The first tensor among some variables that differs. */
  async differing(variables: readonly Variable[]): Promise<Evidence | undefined> {
    for (const variable of variables.filter(isTensor)) {
      const outcome = await this.outcomeOf(variable);
      if (this.isApart(outcome)) return { variable, outcome };
    }
    return undefined;
  }

  /** The objects, attributes and globals that a passage names and that differ. */
  settingsOf(passage: Passage): Setting[] {
    const { isDeclaration, instance } = passage.at[0].visit;
    const isDeclared = ({ owner }: Setting): boolean => instance !== undefined && owner?.path === instance;
    const declared = isDeclaration && !passage.isEdited ? this.settings.all().filter(isDeclared) : [];
    const named = inputsOf(passage).flatMap((input) =>
      leavesOf(input).flatMap(({ name, values }) => [
        ...this.settings.of(values),
        ...(this.isLocal(passage, input)
          ? []
          : changeOf(
              name,
              both((side) => valueText(values[side])),
            )),
      ]),
    );
    return [...declared, ...named];
  }

  private isLocal({ before }: Passage, { name }: Variable): boolean {
    return before.some((scope) => scope.names().includes(name));
  }

  private isApart(outcome: Outcome): boolean {
    return differs(outcome) || errorOf(outcome) > this.threshold;
  }

  /** A variable that was renamed is known by its partner in the graph. */
  private async outcomeOf(variable: Variable): Promise<Outcome> {
    const lone = variable.values.includes(undefined) ? this.call.wiresOf(variable).find(Boolean) : undefined;
    return this.call.outcomeOf(lone) ?? this.call.measure(variable);
  }

  /** Whether two values other than tensors differ, as a number does or the cell that a loop has come to. */
  private isOther({ values }: Variable): boolean {
    const [own, other] = values.map((value) => (value && tracedObjectOf(value)?.path) ?? valueText(value));
    return own !== undefined && other !== undefined && own !== other;
  }

  private async search(passage: Passage, until?: FramePair): Promise<Found> {
    // It keeps a long way back off the stack.
    await Promise.resolve();
    const checked = new Set<Wire | undefined>();
    const settings = this.settingsOf(passage);
    let [isBlind, inputError] = [false, 0];
    const callees = passage.callees.slice(0, until && passage.callees.indexOf(until));
    const inputs = [
      ...inputsOf(passage).map((input) => ({ input, callee: undefined })),
      ...callees.map((callee) => ({ input: { name: 'return', values: returnedBy(callee) }, callee })),
    ];
    for (const { input, callee } of inputs) {
      const isFollowed = callee !== undefined || this.isLocal(passage, input);
      for (const variable of leavesOf(input)) {
        const outcome = isTensor(variable) ? await this.outcomeOf(variable) : undefined;
        const wires = this.call.wiresOf(variable);
        if (outcome ? this.isApart(outcome) : isFollowed && this.isOther(variable)) {
          const evidence = outcome && { variable, outcome };
          if (callee) return this.of(callee.passages.at(-1)!, evidence);
          const found = isFollowed ? await this.writerOf(passage, input, evidence) : 'outside';
          if (found !== 'outside' || wires.some(Boolean)) return found;
          // A constant tensor, or a Python value that came into the call.
          const texts = outcome
            ? (['one tensor', 'another'] as const)
            : both((side) => valueText(variable.values[side]));
          settings.push(...changeOf(variable.name, texts));
        } else if (outcome && outcome.state !== 'unread') {
          inputError = Math.max(inputError, errorOf(outcome));
          wires.forEach((wire) => checked.add(wire));
        } else isBlind ||= isFollowed && variable.values.some((value) => /tensor|missing/.test(value?.kind ?? ''));
      }
    }
    const operands = this.otherOperands(passage, checked, settings.length > 0);
    if (operands === 'differ') return 'outside';
    return { passage, settings, isBlind: isBlind || operands === 'unknown', inputError };
  }

  private writerOf(passage: Passage, { name }: Variable, evidence?: Evidence): Promise<Found> | Found {
    const { within, index, at } = passage;
    const writer = within.passages.slice(0, index).findLast((earlier) => writes(earlier, name));
    if (!at[0].visit.isDeclaration) {
      if (writer) return this.of(writer, evidence);
      return within.caller ? this.of(within.caller, evidence, within) : 'outside';
    }
    // Lines that declare layers come from many calls, so only the graph shows which one a name stands for.
    const wires = evidence ? this.call.wiresOf(evidence.variable) : [];
    const makers = SIDES.map((side) => this.makerOf(side, wires[side]));
    const maker = makers[0] === makers[1] ? makers[0] : [writer, ...makers].find((one) => one?.isEdited);
    return maker && maker.within === within && maker.index < index ? this.of(maker, evidence) : 'outside';
  }

  private makerOf(side: Side, wire: Wire | undefined): Passage | undefined {
    return wire && this.passages.around(this.passages.statementOf(this.call.launchOf(side, wire.op)));
  }

  /** What the passage's operators read besides its variables: weights, and whatever came another way. */
  private otherOperands(passage: Passage, checked: Set<Wire | undefined>, hasSettings: boolean) {
    const read = both((side) => {
      const statements = new Set(passage.statements[side]);
      const ops = new Set([...statements].flatMap((one) => one.launches.map((it) => this.call.opOf(side, it))));
      for (const { callees } of statements)
        for (const one of callees) one.statements.forEach((it) => statements.add(it));
      const inside = new Set([...statements].flatMap((one) => one.launches.map(({ node }) => node)));
      const wires = new Set<Wire>();
      for (const op of ops) {
        for (const { base } of op?.operands ?? []) {
          const source: Op = base.op.repeats ?? base.op;
          if (base.isConstant || checked.has(base) || inside.has(source.node)) continue;
          if (source.fixed && source.node.kind === 'kernel') ops.add(source);
          else wires.add(source.outputs[base.slot]!);
        }
      }
      return wires;
    });
    const { inBaseline, inRun } = this.call.pairing.partners;
    const isChanged = passage.isEdited || hasSettings;
    let state: 'agree' | 'unknown' = 'agree';
    for (const side of SIDES) {
      for (const wire of read[side]) {
        const [outcome, partner] = [this.call.outcomeOf(wire), (side ? inRun : inBaseline).get(wire)];
        const isShared = partner !== undefined && read[1 - side]!.has(partner);
        if (outcome && isShared && this.isApart(outcome)) return 'differ';
        const agrees = outcome && outcome.state !== 'unread' && !this.isApart(outcome);
        if (!(agrees && (isShared || isChanged)) && !(isChanged && wire.op.node.kind === 'weight')) state = 'unknown';
      }
    }
    return state;
  }
}
