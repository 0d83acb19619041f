/** Which line, and which cell or layer, each operator of a traced call belongs to. It reads no source. */
import { once } from '../../common/collections';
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
  linesOf(operator: RunNode): Line[] {
    const lines = this.forwardOf(operator).map((maker) => this.history.ownerOf(maker)?.line);
    return lines.every((line) => line !== undefined) ? [...new Set(lines)] : [];
  }

  /** The framework's own layers that made it, where its line only declares them. */
  layersOf(operator: RunNode): (TracedObject | undefined)[] {
    const { trace } = this.history;
    return this.forwardOf(operator).map(
      (maker) => trace.occurrences[this.history.ownerOf(maker)?.at ?? -1]?.event.layer,
    );
  }

  instanceOf(operator: RunNode): string | undefined {
    const layers = this.layersOf(operator);
    const [path, ...others] = new Set(
      layers[0]
        ? layers.map((layer) => layer?.path)
        : this.linesOf(operator).map((line) => instanceOf(line.activation)),
    );
    return others.length === 0 ? path : undefined;
  }
}
