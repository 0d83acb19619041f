import { UserError } from '../../common/errors';
import { describeResult, evaluate, parseExpression, type Expression, type Scope } from '../../tensor';

/** A log point's text. As in a Python f-string, braces hold expressions and a doubled brace stands for itself. */
export class LogMessage {
  private readonly parts: readonly (string | Expression)[];

  /** Throws a UserError for a malformed message. */
  constructor(template: string) {
    this.parts = template.split(/(\{\{|\}\}|\{[^{}]*\})/).map((part) => {
      if (part === '{{' || part === '}}') return part.charAt(0);
      if (/^\{[^{}]*\}$/.test(part)) return parseExpression(part.slice(1, -1).trim());
      if (part.includes('{')) throw new UserError('A { is never closed. Write {{ for a brace.');
      return part;
    });
  }

  /** An expression that fails leaves its reason in the text. */
  async render(scope: Scope): Promise<string> {
    let text = '';
    for (const part of this.parts) {
      try {
        text += typeof part === 'string' ? part : await describeResult(await evaluate(part, scope));
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        text += `<${error.message}>`;
      }
    }
    return text;
  }
}
