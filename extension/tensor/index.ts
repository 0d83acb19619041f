import type * as vscode from 'vscode';

export function registerTensor(context: vscode.ExtensionContext): void {
  void context;
}
