import type * as vscode from 'vscode';

export function registerRecord(context: vscode.ExtensionContext): void {
  void context;
}
