import type * as vscode from 'vscode';

export function registerTrace(context: vscode.ExtensionContext): void {
  void context;
}
