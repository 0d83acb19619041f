/** Watch, the debug console, hovers and completion. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import { UserError } from '../analyzer/common/errors';
import { display, fillsFewLines } from '../analyzer/replay/display';
import type { Frame } from '../analyzer/replay/frame';
import { scopeOf } from '../analyzer/replay/values';
import { complete, describeResult, evaluate, parseExpression } from '../analyzer/tensor';
import { localPath, type Client } from './client';
import { tokenValue, valueOf } from './hover';
import { hoverText } from './hover-text';
import type { Target } from './target';
import type { Variables } from './variables';

type Evaluated = DebugProtocol.EvaluateResponse['body'];

export class Evaluation {
  constructor(
    private readonly client: Client,
    private readonly variables: Variables,
    private readonly target: Target,
  ) {}

  async evaluate(frame: Frame, args: DebugProtocol.EvaluateArguments, signal: AbortSignal): Promise<Evaluated> {
    if (args.context === 'hover') return this.hover(frame, args, signal);
    const expression = args.expression.trim();
    const value = await evaluate(parseExpression(expression), scopeOf(frame, 'before'), signal);
    const inFull = args.context === 'clipboard' || (args.context === 'repl' && fillsFewLines(value));
    const result = await (inFull ? display(value) : describeResult(value, signal));
    const path = /^[\p{XID_Continue}.]+$/u.test(expression) ? expression : `(${expression})`;
    return { result, ...this.variables.expansion(value, path, frame) };
  }

  completions(frame: Frame, { text, line, column }: DebugProtocol.CompletionsArguments) {
    const typed = text.split('\n')[line === undefined ? 0 : this.client.ourLine(line) - 1] ?? '';
    const cursor = this.client.ourColumn(column);
    // Without `start`, clients replace the `length` characters before the cursor. They disagree on what `start` counts from.
    return complete(typed, cursor, scopeOf(frame, 'before')).map(({ label, type, start }) => ({
      label,
      type,
      length: cursor - start,
    }));
  }

  private async hover(frame: Frame, args: DebugProtocol.EvaluateArguments, signal: AbortSignal): Promise<Evaluated> {
    const { line, column, source } = args;
    const expression = args.expression.trim();
    const file = source?.path ? localPath(source.path) : undefined;
    const hovered = this.target.program
      .sources()
      .find((each) => each.localPath === (file ?? frame.visit?.location.file));
    if (line !== undefined && hovered?.editedLines?.includes(this.client.ourLine(line)))
      throw new UserError('This line has changed since the run. Record again to replay it.');
    const token =
      line === undefined || column === undefined
        ? undefined
        : tokenValue(frame, expression, this.client.ourLine(line), this.client.ourColumn(column), file);
    // A client shows nothing for a failed hover, and the reason for a missing value is worth showing.
    const value = token ?? (await valueOf(frame, expression, file, signal));
    // VS Code shows several lines only for a value without children, so a tensor's hover has none.
    const expansion = value.kind === 'tensor' ? { variablesReference: 0 } : this.variables.expansion(value);
    return { result: await hoverText(value, this.client), ...expansion };
  }
}
