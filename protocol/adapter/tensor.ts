/** How the tensor viewer names a tensor of the replay, and learns where its elements lie. All of it survives JSON. */
import type { DType, Membership, Shape, Tiling } from '../../analyzer/tensor/types';

/** A number, with words for those that JSON lacks. */
export type Figure = number | 'nan' | 'inf' | '-inf';

export const toFigure = (value: number): Figure =>
  Number.isFinite(value) ? value : value > 0 ? 'inf' : value < 0 ? '-inf' : 'nan';

export const fromFigure = (figure: Figure): number =>
  typeof figure === 'number' ? figure : figure === 'inf' ? Infinity : figure === '-inf' ? -Infinity : NaN;

/** Elements in a file. Any process can read them, with or without a replay. */
export interface Source {
  readonly dtype: DType;
  readonly shape: Shape;
  readonly file: string;
  readonly offset: number;
  readonly storedAs?: DType;
  readonly tiling?: Tiling;
  readonly member?: Membership;
  readonly bigEndian?: boolean;
  readonly fortranOrder?: boolean;
  /** Tells this file from a later one under the same name. */
  readonly stamp: string;
}

export type Content =
  | { readonly kind: 'elements'; readonly source: Source; readonly note?: string }
  /** The dump holds only statistics, which `text` gives. */
  | { readonly kind: 'statistics'; readonly text: string }
  | { readonly kind: 'missing'; readonly reason: string };

export interface StepAddress {
  readonly rank: number;
  readonly step: number;
}

/** A node's operand or result. `updated` is a weight after the call. */
export interface NodeTensor {
  readonly node: number;
  readonly side: 'input' | 'output' | 'updated';
  readonly index: number;
}

/** What the user points at. It holds until the replay moves. */
export type Pointer =
  /** `run` is the position among the step's graph runs. */
  | { readonly at: StepAddress & { readonly run: number }; readonly tensor: NodeTensor; readonly title?: string }
  /** The expression may come from `hoverExpression`. */
  | { readonly expression: string; readonly frameId?: number; readonly file?: string }
  | { readonly container: number; readonly name: string; readonly frameId?: number };

/** One run of one line, in terms that hold in every step and rank. */
export interface LineAddress {
  readonly signature: string;
  readonly turn: number;
  /** The number of frames inside the one that is meant. */
  readonly depth: number;
  /** The node's name, when the replay stood at a single kernel. */
  readonly kernel?: string;
}

/** How to find the same tensor in another step or rank. */
export type Route =
  | {
      readonly kind: 'node';
      readonly signature: string;
      readonly turn: number;
      readonly tensor: NodeTensor;
      /** The shape in which Python saw it. */
      readonly shape?: Shape;
    }
  | { readonly kind: 'expression'; readonly line: LineAddress; readonly expression: string; readonly file?: string }
  /** A variable that the line assigns. */
  | { readonly kind: 'made'; readonly line: LineAddress; readonly name: string }
  /** A value that is known in its own step only. */
  | { readonly kind: 'once'; readonly content: Content };

/** A tensor of the program. It means the same to every replay of its dump. */
export interface Subject extends StepAddress {
  readonly dump: string;
  readonly title: string;
  /** Such as `train.py:16`. */
  readonly where?: string;
  readonly route: Route;
}

export interface Found extends StepAddress {
  readonly content: Content;
}

declare module '.' {
  interface CustomRequests {
    /** Fails unless the pointer stands for a tensor. `scratch` is a folder for elements that no file holds. */
    'graphstep/tensorSubject': {
      arguments: { readonly pointer: Pointer; readonly scratch: string };
      body: Subject;
    };
    /** The subject at a place or, with `earlier`, in the last step before it in which its code ran. `baseline` asks for its counterpart. */
    'graphstep/tensorContent': {
      arguments: StepAddress & {
        readonly subject: Subject;
        readonly scratch: string;
        readonly earlier?: boolean;
        readonly baseline?: boolean;
      };
      body: Found;
    };
  }
}
