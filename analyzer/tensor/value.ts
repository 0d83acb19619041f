import type { Missing, Reading } from './types';

/** What a Python name or expression of the replayed program stands for. */
export type Value = TensorValue | ConstantValue | SequenceValue | ObjectValue | Missing;

export interface TensorValue {
  readonly kind: 'tensor';
  /** A weight's name. */
  readonly name?: string;
  /** Finds the tensor's file and checks its header. No elements are read. */
  read(): Reading;
  /** The same value in the previous dumped run of the same code. */
  previous?(): Value;
  /** The gradient of the loss with respect to this value. */
  gradient?(): Value;
  /** The same value in the run that this one is compared with, if there is one. */
  baseline?(): Value | undefined;
}

export interface ConstantValue {
  readonly kind: 'constant';
  readonly value: number | boolean | string | null;
  /** Whether a number is a Python float, which prints as `2.0`. */
  readonly float?: boolean;
}

export interface SequenceValue {
  readonly kind: 'sequence';
  readonly type: 'tuple' | 'list';
  readonly items: readonly Value[];
  /** The names of a named tuple's items. */
  readonly fields?: readonly string[];
}

/** A cell, a dict or anything else with named parts. `x.name`, `x['name']` and `x[0]` all ask for a member. */
export interface ObjectValue {
  readonly kind: 'object';
  readonly label: string;
  names(): readonly string[];
  member(name: string): Value | undefined;
  /** A dict's keys, one for each name, where they need not be strings. */
  readonly keys?: readonly Value[];
  /** Those of a layer and of the layers inside it, in the framework's order, where a recording lists them. */
  weights?(): readonly LayerWeight[] | undefined;
}

export interface LayerWeight {
  readonly name: string;
  readonly value: Value;
  readonly trainable: boolean;
}

/** The names that an expression can use. */
export interface Scope {
  names(): readonly string[];
  lookup(name: string): Value | undefined;
}
