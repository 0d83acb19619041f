import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import type { Pointer, Subject } from '../../protocol/adapter/tensor';
import { KEEP_HIDDEN } from '../editor';
import { registerTimeline, showTimeline } from '../timeline';
import { Current } from './current';
import { tensorHover } from './hover';
import { type CommandArgument, pointerOf } from './pointers';
import { Reader } from './reader';
import { NPY_EDITOR, Tabs, TENSOR_VIEW } from './tabs';

/** Adds the tensor viewer, the editor for `.npy` files, and the timeline. */
export function registerTensor(context: vscode.ExtensionContext): void {
  // The adapter makes this folder when a tensor that no file holds is first shown.
  const scratch = path.join(os.tmpdir(), `graphstep-${randomUUID()}`);
  const reader = new Reader(context.asAbsolutePath('dist/viewer.worker.js'));
  const current = new Current();
  const tabs = new Tabs(context.extensionUri, reader, current, scratch);

  const command = (name: string, use: (subject: Subject) => unknown) =>
    vscode.commands.registerCommand(name, async (argument: CommandArgument) => {
      try {
        const pointer = await pointerOf(argument);
        if (pointer) await use(await current.ask('graphstep/tensorSubject', { pointer, scratch }));
      } catch (error) {
        void vscode.window.showErrorMessage((error as Error).message);
      }
    });

  context.subscriptions.push(
    reader,
    current,
    new vscode.Disposable(() => fs.rmSync(scratch, { recursive: true, force: true })),
    command('graphstep.viewTensor', (subject) => tabs.show(subject)),
    // The graph calls this for any node that is selected, so a failure is no news to the user.
    vscode.commands.registerCommand('graphstep.selectTensor', (pointer: Pointer) =>
      current.ask('graphstep/tensorSubject', { pointer, scratch }).then(
        (subject) => current.select(subject),
        () => undefined,
      ),
    ),
    command('graphstep.plotTensor', (subject) => {
      current.select(subject);
      return showTimeline();
    }),
    vscode.languages.registerHoverProvider({ language: 'python' }, tensorHover),
    vscode.window.registerCustomEditorProvider(NPY_EDITOR, tabs, {
      webviewOptions: KEEP_HIDDEN,
      supportsMultipleEditorsPerDocument: true,
    }),
    vscode.window.registerWebviewPanelSerializer(TENSOR_VIEW, {
      deserializeWebviewPanel: (panel, saved?: { subject?: Subject }) =>
        Promise.resolve(saved?.subject ? tabs.adopt(panel, saved.subject) : void panel.dispose()),
    }),
    registerTimeline(context.extensionUri, current, (subject) => tabs.show(subject)),
  );
}
