import type * as vscode from 'vscode';

export function registerLanguage(context: vscode.ExtensionContext): void {
  void context;
}
