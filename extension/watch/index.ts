import type * as vscode from 'vscode';

export function registerWatch(context: vscode.ExtensionContext): void {
  void context;
}
