/** What a command works on: where the replay stands, and the names that reach values from there. */
import path from 'node:path';
import { UserError } from '../../analyzer/common/errors';
import { framesAt, type Frame } from '../../analyzer/replay/frame';
import type { Position } from '../../analyzer/replay/position';
import type { Explanation } from '../../analyzer/replay/rules/stop-rule';
import type { Launch, Step } from '../../analyzer/run/run';
import { originOf, type Program } from '../../analyzer/source';
import { evaluate, parseExpression, type Scope, type Value } from '../../analyzer/tensor';
import type { SessionParts } from '../feature';
import { placeLabel } from '../labels';
import type { Task } from '../tasks';
import { assignmentScope } from '../what-if/assignments';
import { findTensors, valueOf, type GraphTensor } from './tensors';

const NAME_AND_INDEX = /^([^\s[`]+)(\[.*\])?$/;

export class Context {
  /** The tensors in backticks, by the identifier that stands for each in an expression. */
  private readonly quoted = new Map<string, { name: string; value: Value }>();

  constructor(
    readonly session: SessionParts,
    readonly frame: Frame,
    readonly task: Task,
  ) {}

  get program(): Program {
    return this.session.target.program;
  }

  get step(): Step {
    return this.frame.position.plan.step;
  }

  get scope(): Scope {
    const scope = assignmentScope(this.frame);
    return { names: () => scope.names(), lookup: (name) => this.quoted.get(name)?.value ?? scope.lookup(name) };
  }

  /** Gives each tensor name in backticks an identifier in `scope`. */
  withIdentifiers(text: string): string {
    return text.replace(/`([^`]*)`/g, (_, inside: string) => {
      const [, name = inside, index = ''] = NAME_AND_INDEX.exec(inside.trim()) ?? [];
      const identifier = `_tensor${this.quoted.size}_`;
      this.quoted.set(identifier, { name, value: valueOf(this.tensorNamed(name)) });
      return identifier + index;
    });
  }

  /** Puts the names back into a text for the user. */
  withNames(text: string): string {
    return text.replace(/_tensor\d+_/g, (identifier) => this.quoted.get(identifier)?.name ?? identifier);
  }

  /** Puts a bare tensor name in backticks, unless a variable has that name. Other text is an expression already. */
  asExpression(text: string): string {
    const [, name] = NAME_AND_INDEX.exec(text) ?? [];
    if (name === undefined || this.scope.lookup(name)) return text;
    const isName = findTensors(this.step, name).length > 0 || /:\d+$|-op\d+$/.test(name);
    return isName ? `\`${text}\`` : text;
  }

  evaluate(text: string): Promise<Value> {
    return evaluate(parseExpression(this.withIdentifiers(text)), this.scope, this.task.signal);
  }

  /** The tensor with a graph name, or the one that a variable holds. */
  async tensor(text: string): Promise<GraphTensor> {
    const named = /^`(.*)`$/.exec(this.asExpression(text))?.[1];
    if (named !== undefined) return this.tensorNamed(named);
    const origin = originOf(await this.evaluate(text));
    if (!origin) throw new UserError(`${text} is not a tensor of the graph.`);
    return origin;
  }

  /** The same where only the node matters, so that any turn of a loop will do. */
  async node(text: string): Promise<GraphTensor> {
    const named = /^`(.*)`$/.exec(this.asExpression(text))?.[1];
    const isHere = (name: string) =>
      findTensors(this.step, name).some(({ run }) => run === this.frame.position.moment.run);
    return named === undefined || isHere(named) ? this.tensor(text) : this.tensorNamed(named, 0);
  }

  /** Of the turns of a loop, this takes the one asked for, or else the one that the replay stands in. */
  tensorNamed(name: string, turn?: number): GraphTensor {
    const found = findTensors(this.step, name);
    if (found.length === 0) throw new UserError(`Step ${this.step.number} has no tensor ${name}. "lt" lists them.`);
    const names = [...new Set(found.map(({ port }) => port.node.name))];
    if (names.length > 1) throw new UserError(`${name} could be any of: ${names.join(', ')}.`);
    const isUnique = found.length === 1 || found[0]!.port.node.kind === 'weight';
    const here = found.find(({ run }) => run === this.frame.position.moment.run);
    const chosen = turn === undefined ? (here ?? (isUnique ? found[0] : undefined)) : found[turn];
    if (chosen) return chosen;
    throw new UserError(
      `${name} has ${found.length} values in this step. Choose one with "pt ${name} -n N", from 0 to ${found.length - 1}.`,
    );
  }

  /** Such as `train.py:19`, with a question mark where only a recorded stack supports it. */
  lineOf({ run, node }: Launch): string {
    const { location, certain } = this.program.placement(run.call.step.rank, run.graph, node, run);
    return location ? `${path.basename(location.file)}:${location.line}${certain ? '' : '?'}` : '';
  }

  /** Moves the replay, and describes the new place. */
  async moveTo(position: Position, reason = 'goto', explanation?: Explanation): Promise<string[]> {
    const { execution, target } = this.session;
    await execution.halt();
    target.replay.jumpTo(position, reason, explanation);
    execution.view(position.plan.step.rank);
    execution.refresh();
    return this.describe(position);
  }

  describe(position: Position): string[] {
    const [{ visit }] = framesAt(position);
    const kernel = position.kernel === undefined ? undefined : position.moment.launches[0]?.node;
    const heading = `At ${placeLabel(this.program.run, position)}${kernel ? `: ${kernel.name}` : ''}`;
    if (!visit) return [heading];
    const { file, line } = visit.location;
    return [heading, `  ${path.basename(file)}:${line}  ${this.program.linesOf(file)[line - 1]?.trim() ?? ''}`];
  }
}
