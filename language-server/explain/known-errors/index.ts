/** The messages whose cause is known. A row says only what its message shows, and leaves what is usual to its next step. */
import type { Code } from '../../lint/catalogue';
import api from './mindspore-api.json';
import operators from './mindspore-operators.json';
import mindspore from './mindspore.json';
import python from './python.json';
import tensorflow from './tensorflow.json';

export type Stage = 'data loading' | 'compilation' | 'execution' | 'parallel';

export interface KnownError {
  /** Absent if the message can come at any stage. */
  readonly stage?: Stage;
  readonly fragments?: readonly string[];
  /** Fragments that count only if the rest of the report points to the same stage. */
  readonly vague?: readonly string[];
  readonly cause: string;
  readonly nextStep: string;
  readonly rule?: Code;
}

/** The first row that fits is taken, so the particular come before the general. */
export const KNOWN_ERRORS = [...api, ...operators, ...tensorflow, ...python, ...mindspore] as readonly KnownError[];
