/** The graphs of a Debugger V2 dump as TensorFlow traced them, with loops, branches and functions as graphs apart. */
import { once } from '../../../../common/collections';
import type { ProblemLog } from '../../../common/problem-log';
import type { OpMessage } from '../../messages';
import { EventFile, type FileSet } from './file-sets';
import { type NamedFrame, StackFrames } from './stacks';

export interface OpDefinition extends Pick<OpMessage, 'type' | 'name' | 'inputs' | 'outputs'> {
  readonly id: number;
  readonly graph: GraphDefinition;
  /** Outermost first. */
  readonly frames: () => readonly NamedFrame[];
  /** A loop's condition and body, or the branches in the order that a selector counts them. */
  readonly parts: readonly (GraphDefinition | undefined)[];
}

export interface GraphDefinition {
  readonly id: string;
  readonly name: string;
  readonly outer?: GraphDefinition;
  /** In the order in which Python made them. */
  readonly ops: Map<string, OpDefinition>;
  readonly inner: GraphDefinition[];
  /** It is a branch or a part of a loop, and not a function. */
  isPart: boolean;
}

export const LOOP = /^(Stateless)?While$/;
export const BRANCH = /^(Stateless)?(If|Case)$/;
const MOST_BRANCHES = 4096;

/** Whether a function of this name is among an op's innermost frames, which are the framework's. */
export function isMadeBy(op: OpDefinition, name: string): boolean {
  const frames = op.frames();
  return frames.findLast((frame) => !frame.library || frame.name === name)?.name === name;
}

export const isWithin = (graph: GraphDefinition | undefined, test: (one: GraphDefinition) => boolean): boolean => {
  for (let one = graph; one; one = one.outer) if (test(one)) return true;
  return false;
};

/** The parts of an op are recorded just before it, and only their names tell which is which. */
function claimParts(type: string, { inner }: GraphDefinition): (GraphDefinition | undefined)[] {
  const claim = (word: string): GraphDefinition | undefined => {
    const pattern = new RegExp(`_${word}_\\d+(_grad_\\d+)*$`);
    const part = inner.findLast(({ name, isPart }) => !isPart && pattern.test(name));
    if (part) part.isPart = true;
    return part;
  };
  if (LOOP.test(type)) return ['cond', 'body'].map(claim);
  if (!BRANCH.test(type)) return [];
  if (type.endsWith('If')) return ['false', 'true'].map(claim);
  const branches: GraphDefinition[] = [];
  for (let part; branches.length < MOST_BRANCHES && (part = claim(`branch${branches.length}`));) branches.push(part);
  return branches;
}

export class Definitions {
  readonly graphs = new Map<string, GraphDefinition>();
  readonly stacks: StackFrames;
  readonly file: EventFile;
  private ops = 0;

  constructor(
    set: FileSet,
    log: ProblemLog,
    private readonly unknownId: (what: string) => void,
  ) {
    this.stacks = new StackFrames(set, log, unknownId);
    this.file = new EventFile(`${set.prefix}.graphs`, log);
  }

  scan(): void {
    this.file.events(({ graph, op }) => {
      if (op) this.addOp(op);
      if (!graph || this.graphs.has(graph.id)) return;
      const outer = this.graphs.get(graph.outer);
      const made = { id: graph.id, name: graph.name, outer, ops: new Map(), inner: [], isPart: false };
      outer?.inner.push(made);
      this.graphs.set(graph.id, made);
    });
    this.stacks.scan();
  }

  private addOp({ type, name, inputs, outputs, stack, graph: graphId }: OpMessage): void {
    const graph = this.graphs.get(graphId);
    if (!graph) return this.unknownId('a graph');
    const frames = once(() => this.stacks.resolve(stack?.frames ?? []));
    graph.ops.set(name, { id: this.ops++, type, name, inputs, outputs, graph, frames, parts: claimParts(type, graph) });
  }
}
