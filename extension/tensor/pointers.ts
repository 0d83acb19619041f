/** The ways in which a user points at a tensor in the editor. */
import * as vscode from 'vscode';
import { hoverExpression } from '../../debug-adapter/protocol';
import type { Pointer } from '../../debug-adapter/tensor/protocol';
import { activeReplay, request } from '../session';

/** What VS Code passes to a command in the menu of a variable. */
interface VariableContext {
  readonly container: { readonly variablesReference?: number; readonly expression?: string };
  readonly variable: { readonly name: string; readonly evaluateName?: string };
}

export type CommandArgument = Pointer | VariableContext | vscode.Uri | undefined;

function selectedFrame(): number | undefined {
  const item = vscode.debug.activeStackItem;
  return item instanceof vscode.DebugStackFrame ? item.frameId : undefined;
}

/** The name or attribute chain at a position, if the replay has a value for it. */
export async function tokenPointer({ uri }: vscode.TextDocument, { line, character }: vscode.Position) {
  const [session, file] = [activeReplay(), uri.fsPath];
  const token =
    session && (await request(session, 'graphstep/hoverRange', { file, line: line + 1, column: character }));
  if (!token?.range) return undefined;
  const expression = hoverExpression(token.text, token.range.line, token.range.column);
  return { expression, file, frameId: selectedFrame() };
}

async function typedPointer(value?: string): Promise<Pointer | undefined> {
  const expression = await vscode.window.showInputBox({
    title: 'View Tensor',
    prompt: 'A variable or an expression, as in the debug console',
    placeHolder: 'grad(self.fc.weight)',
    value,
  });
  return expression ? { expression, frameId: selectedFrame() } : undefined;
}

/** The editor's menu means the selection or the token at the cursor. The command palette asks. */
export async function pointerOf(argument: CommandArgument): Promise<Pointer | undefined> {
  if (!argument) return typedPointer();
  if (argument instanceof vscode.Uri) {
    const { document, selection } = vscode.window.activeTextEditor ?? {};
    if (!document || !selection) return typedPointer();
    const selected = document.getText(selection).trim();
    const token = await tokenPointer(document, selection.isEmpty ? selection.end : selection.start);
    if (token && (!selected || token.expression.startsWith(`${selected}@`))) return token;
    return selected ? { expression: selected, frameId: selectedFrame() } : typedPointer();
  }
  if (!('variable' in argument)) return argument;
  const { container, variable } = argument;
  const frameId = selectedFrame();
  if (container.variablesReference) return { container: container.variablesReference, name: variable.name, frameId };
  return { expression: variable.evaluateName ?? container.expression ?? variable.name, frameId };
}
