import * as vscode from 'vscode';
import { tokenAt } from './pointing';
import { activeReplay, request } from './session';

const PYTHON = { language: 'python' };

/** Puts the token's position into the hovered expression, since one name can hold two tensors on one line. */
const hoverProvider: vscode.EvaluatableExpressionProvider = {
  async provideEvaluatableExpression(document, position) {
    const token = await tokenAt(document, position);
    return token && new vscode.EvaluatableExpression(token.range, token.pointer.expression);
  },
};

function inlineValuesProvider(session: vscode.DebugSession): vscode.InlineValuesProvider {
  return {
    async provideInlineValues(document, _viewport, { frameId }) {
      const values = await request(session, 'graphstep/inlineValues', { frameId, file: document.uri.fsPath });
      return values
        .filter(({ line }) => line <= document.lineCount)
        .map(({ line, text }) => new vscode.InlineValueText(document.lineAt(line - 1).range, text));
    },
  };
}

/**
 * Provides hovers and inline values while a replay has the focus. VS Code picks these providers by language, not by
 * debugger, so leaving them registered would change what the Python debugger shows.
 */
export function registerValueProviders(): vscode.Disposable {
  let providers: vscode.Disposable | undefined;
  const listener = vscode.debug.onDidChangeActiveDebugSession(() => {
    providers?.dispose();
    const session = activeReplay();
    providers =
      session &&
      vscode.Disposable.from(
        vscode.languages.registerEvaluatableExpressionProvider(PYTHON, hoverProvider),
        vscode.languages.registerInlineValuesProvider(PYTHON, inlineValuesProvider(session)),
      );
  });
  return new vscode.Disposable(() => {
    listener.dispose();
    providers?.dispose();
  });
}
