import { UserError } from '../analyzer/common/errors';
import { formatNumber } from '../analyzer/tensor/format';
import { ConditionBase } from './conditions';
import { DebuggerTensor } from './node';

/** The bits of `WatchpointHit.errorCode`. Checks stream and need no history file, so 8 and 16 are never set. */
export const ErrorCode = {
  nan: 1,
  inf: 2,
  noPrevious: 4,
  overMemoryLimit: 8,
  noHistory: 16,
  noValue: 32,
} as const;

/** By the position of the bit. */
const MESSAGES = [
  'Tensor contains NaN.',
  'A tensor contains +/-INF.',
  'The previous step value cannot be found.',
  'The tensor size exceeds the memory limit.',
  'Graph history file is not available.',
  'Tensor has no value.',
];

/** A condition, and the tensors to test it on. */
export class Watchpoint {
  readonly tensors: readonly DebuggerTensor[];
  readonly condition: ConditionBase;

  constructor(tensors: Iterable<DebuggerTensor>, condition: ConditionBase) {
    this.tensors = [...tensors];
    this.condition = condition;
    if (!this.tensors.every((tensor) => tensor instanceof DebuggerTensor) || !(condition instanceof ConditionBase)) {
      throw new UserError('A Watchpoint takes a list of tensors, as selectTensors gives, and then a condition.');
    }
    if (this.tensors.length === 0) throw new UserError('A Watchpoint needs a tensor. Did the query match anything?');
  }
}

/** The actual values behind a hit. */
export class HitDetail {
  readonly name: string;
  readonly conditionId: number;
  /** The tensor's own value for each threshold that it passed. */
  readonly paramDict: Readonly<Record<string, number>>;
  readonly #thresholds: Readonly<Record<string, number>>;

  /** @internal */
  constructor(condition: ConditionBase, actual: Record<string, number>) {
    this.name = condition.name;
    this.conditionId = condition.conditionId;
    this.paramDict = actual;
    this.#thresholds = condition.paramDict;
  }

  toString(): string {
    const names = Object.keys(this.paramDict);
    if (names.length === 0) return 'None.';
    const [settings, actual] = [this.#thresholds, this.paramDict].map((values) =>
      names.map((name) => `${name} = ${formatNumber(values[name]!)}`).join(', '),
    );
    return `The setting for watchpoint is ${settings}. The actual value of the tensor is ${actual}.`;
  }
}

/** @internal */
export interface Outcome {
  readonly errorCode: number;
  readonly actual?: Record<string, number>;
  readonly reason?: string;
}

/** A tensor that met a condition or, if `errorCode` is not 0, one on which the check failed. */
export class WatchpointHit {
  readonly tensor: DebuggerTensor;
  /** Which run of the graph within the iteration, from 0. It is above 0 only in a loop. */
  readonly turn: number;
  readonly errorCode: number;
  /** One text for each bit of `errorCode`, lowest first. */
  readonly errorMsg: readonly string[];
  /** For codes 4 and 32, the cause. It names the file when one is at fault. */
  readonly reason: string | undefined;
  readonly #condition: ConditionBase;
  readonly #actual: Record<string, number>;

  /** @internal */
  constructor(tensor: DebuggerTensor, turn: number, condition: ConditionBase, outcome: Outcome) {
    this.tensor = tensor;
    this.turn = turn;
    this.errorCode = outcome.errorCode;
    this.errorMsg = MESSAGES.filter((_, bit) => outcome.errorCode & (1 << bit));
    this.reason = outcome.reason;
    this.#condition = condition;
    this.#actual = outcome.actual ?? {};
  }

  getThreshold(): ConditionBase {
    return this.#condition;
  }

  /** Null for a failed check. */
  getHitDetail(): HitDetail | null {
    return this.errorCode === 0 ? new HitDetail(this.#condition, this.#actual) : null;
  }

  toString(): string {
    const detail = this.getHitDetail();
    return [
      `Watchpoint ${this.#condition.name} ${detail ? 'triggered' : 'check failed'} on tensor:`,
      this.tensor.toString(),
      `Threshold: ${this.#condition.toString()}`,
      detail ? `Hit detail: ${detail.toString()}` : `Error detail: ['${this.errorMsg.join("', '")}']`,
    ].join('\n');
  }
}
