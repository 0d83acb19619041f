/** A text IR file, with the place of everything in it. Lines count from 1, and columns from 0. */

export interface Span {
  readonly line: number;
  readonly start: number;
  readonly end: number;
}

export interface IrParameter {
  readonly kind: 'parameter';
  /** Such as `%para1_x`. */
  readonly id: string;
  readonly name: string;
  readonly span: Span;
  type?: string;
  readonly isWeight: boolean;
}

export interface IrNode {
  readonly kind: 'node';
  /** Such as `%3`. The node that returns has none. */
  readonly id?: string;
  /** The compiler's name for it, which is often a Python variable's. */
  name: string;
  readonly span: Span;
  readonly graph: IrGraph;
  /** All that follows the `=`. */
  text: string;
  /** The parameter of its graph that it calls, which is written as a bare name. */
  readonly calledParameter?: IrParameter;
  endLine: number;
  /** The inferred types, and after kernel selection the device's. Each is `(inputs) -> (output)`. */
  readonly typeLines: string[];
  scope?: string;
  fullName?: string;
  /** The lines about its source, as written. */
  readonly sourceLines: string[];
  /** In `analyze_fail.ir`: its evaluation had begun and not ended. */
  readonly isEvaluating: boolean;
}

export interface IrGraph {
  readonly kind: 'graph';
  /** What other lines call it, without the `@`. */
  readonly id: string;
  readonly name: string;
  readonly span: Span;
  endLine: number;
  readonly parameters: IrParameter[];
  readonly nodes: IrNode[];
}

export type IrDefinition = IrParameter | IrNode | IrGraph;

export interface IrReference {
  readonly span: Span;
  /** Several if the text does not tell which is meant. */
  readonly targets: readonly IrDefinition[];
}

export interface IrFile {
  readonly lines: readonly string[];
  readonly entry?: IrGraph;
  /** Those of the header, which belong to the entry graph. */
  readonly parameters: readonly IrParameter[];
  readonly graphs: readonly IrGraph[];
  readonly references: readonly IrReference[];
  /** What an operand of a node in this graph names, if it is no literal and can mean only one thing. */
  resolve(text: string, graph: IrGraph | undefined): IrDefinition | undefined;
}
