import type * as vscode from 'vscode';

export function registerWhatIf(context: vscode.ExtensionContext): void {
  void context;
}
