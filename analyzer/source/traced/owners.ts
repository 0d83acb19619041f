/** Which line, and which cell or layer, each operator of a traced call belongs to. It reads no source. */
import { memoised, once } from '../../common/collections';
import type { CompiledCall } from '../../run/run';
import type { CallTrace, RunNode, TracedObject } from '../../run/trace';
import { linkBackward } from '../align/backward';
import { Flow } from '../match/flow';
import { type History, historyOf, instanceOf, type Line } from './history';

export class Owners {
  readonly history: History;

  private readonly backwardLinks = once(() => {
    const flow = new Flow(this.sample);
    return { flow, links: linkBackward(flow) };
  });

  /** The backward operators of a loop share one long list of makers. */
  private readonly ofMakers = memoised((makers: readonly RunNode[]) => {
    const owners = makers.map((maker) => this.history.ownerOf(maker));
    const made = owners.map((owner) => owner?.line);
    const lines: readonly Line[] = made.every((line) => line !== undefined) ? [...new Set(made)] : [];
    const layers = owners.map((owner) => this.history.trace.occurrences[owner?.at ?? -1]?.event.layer);
    const paths = layers[0] ? layers.map((layer) => layer?.path) : lines.map((line) => instanceOf(line.activation));
    return { lines, layer: layers[0], instance: new Set(paths).size === 1 ? paths[0] : undefined };
  });

  /** `sample` is any call that has the trace. */
  constructor(
    trace: CallTrace,
    private readonly sample: CompiledCall,
  ) {
    this.history = historyOf(trace);
  }

  /** The forward operators that a backward one may differentiate. Any other stands for itself. */
  forwardOf(operator: RunNode): readonly RunNode[] {
    if (operator.node.pass !== 'backward') return [operator];
    const { flow, links } = this.backwardLinks();
    const op = flow.runs[operator.runIndex]?.[operator.node.index];
    return (op && links.get(op)) ?? [];
  }

  /** The line that made an operator. For a backward one, those that may have made its forward one. */
  linesOf(operator: RunNode): readonly Line[] {
    return this.ofMakers(this.forwardOf(operator)).lines;
  }

  /** The framework's own layer that made it, where its line only declares that. */
  layerOf(operator: RunNode): TracedObject | undefined {
    return this.ofMakers(this.forwardOf(operator)).layer;
  }

  instanceOf(operator: RunNode): string | undefined {
    return this.ofMakers(this.forwardOf(operator)).instance;
  }
}
