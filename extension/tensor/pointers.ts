/** The ways in which a user points at a tensor in the editor. */
import * as vscode from 'vscode';
import type { Pointer } from '../../protocol/adapter/tensor';
import { selectedFrame, tokenAt, type VariableContext } from '../pointing';

export type CommandArgument = Pointer | VariableContext | vscode.Uri | undefined;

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
    const token = (await tokenAt(document, selection.start))?.pointer;
    if (token && (!selected || token.expression.startsWith(`${selected}@`))) return token;
    return selected ? { expression: selected, frameId: selectedFrame() } : typedPointer();
  }
  if (!('variable' in argument)) return argument;
  const { container, variable } = argument;
  const frameId = selectedFrame();
  if (container.variablesReference) return { container: container.variablesReference, name: variable.name, frameId };
  return { expression: variable.evaluateName ?? container.expression ?? variable.name, frameId };
}
