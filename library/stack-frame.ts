/** One frame of the stack that the framework recorded for a node. */
export class StackFrame {
  /** The path on the machine that ran the training. */
  readonly filePath: string;
  readonly lineNo: number;
  readonly codeLine: string;
  /** True for the innermost frame of each of several operators that were fused, and of a gradient's forward operator. */
  readonly hasSubstack: boolean;

  /** @internal */
  constructor(filePath: string, lineNo: number, codeLine: string, hasSubstack: boolean) {
    this.filePath = filePath;
    this.lineNo = lineNo;
    this.codeLine = codeLine;
    this.hasSubstack = hasSubstack;
  }

  /** The text that `selectBy: 'code_stack'` searches. */
  toString(): string {
    return `# ${this.hasSubstack ? '-' : ' '} ${this.filePath}:${this.lineNo}  ${this.codeLine}`;
  }
}
