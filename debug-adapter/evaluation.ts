/** Watch, the debug console, hovers and completion. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import { display } from '../analyzer/replay/display';
import type { Frame } from '../analyzer/replay/frame';
import { scopeOf } from '../analyzer/replay/values';
import { complete, describe, evaluate, NotInDump, parseExpression, type Value } from '../analyzer/tensor';
import { localPath, type Client } from './client';
import { hoveredValue } from './hover';
import { hoverText } from './hover-text';
import type { Variables } from './variables';

type Evaluated = DebugProtocol.EvaluateResponse['body'];

export class Evaluation {
  constructor(
    private readonly client: Client,
    private readonly variables: Variables,
  ) {}

  async evaluate(frame: Frame, args: DebugProtocol.EvaluateArguments): Promise<Evaluated> {
    const expression = args.expression.trim();
    const compute = () => evaluate(parseExpression(expression), scopeOf(frame, 'before'));
    if (args.context === 'hover') {
      // A client shows nothing for a failed hover, and the reason for a missing value is worth showing.
      const file = args.source?.path ? localPath(args.source.path) : undefined;
      const value = hoveredValue(frame, expression, file) ?? (await compute().catch(asMissing));
      return this.hover(value);
    }
    const value = await compute();
    const result = await (args.context === 'clipboard' ? display(value) : describe(value));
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

  /** VS Code shows several lines only for a value without children, so a tensor's hover has none. */
  private async hover(value: Value): Promise<Evaluated> {
    const expansion = value.kind === 'tensor' ? { variablesReference: 0 } : this.variables.expansion(value);
    return { result: await hoverText(value, this.client), ...expansion };
  }
}

function asMissing(error: unknown): Value {
  if (error instanceof NotInDump) return error.missing;
  throw error;
}
