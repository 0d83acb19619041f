import * as vscode from 'vscode';
import type { PositionEvent } from '../protocol/adapter';
import { activeReplay, onEvent, onRestart, request } from './session';

function describe({ rank, step, pass, kernelStepping }: PositionEvent): string {
  const parts = [`Step ${step}`, pass];
  if (rank !== 0) parts.push(`rank ${rank}`);
  if (kernelStepping) parts.push('by kernel');
  return parts.join(' · ');
}

/** The status bar item that says where the focused replay stands, and the commands that change it. */
export class ReplayControls implements vscode.Disposable {
  private readonly positions = new WeakMap<vscode.DebugSession, PositionEvent>();
  private readonly item = vscode.window.createStatusBarItem('position', vscode.StatusBarAlignment.Left, 20);
  private readonly resources = vscode.Disposable.from(
    this.item,
    vscode.debug.onDidChangeActiveDebugSession(() => this.refresh()),
    onEvent('graphstep/position', (session, position) => {
      this.positions.set(session, position);
      this.refresh();
    }),
    onRestart((session) => {
      this.positions.delete(session);
      this.refresh();
    }),
  );

  constructor() {
    this.item.name = 'Graphstep Position';
    this.item.tooltip = 'Graphstep: Go to Step';
    this.item.command = 'graphstep.goToStep';
  }

  async goToStep(): Promise<void> {
    const session = activeReplay();
    if (!session) return;
    const { steps, current, kept = [] } = await request(session, 'graphstep/steps', undefined);
    const describeStep = (step: number) =>
      step === current ? 'current' : kept.includes(step) ? 'to be recorded' : undefined;
    const choice = await vscode.window.showQuickPick(
      [...new Set([...steps, ...kept])]
        .sort((a, b) => a - b)
        .map((step) => ({ step, label: `Step ${step}`, description: describeStep(step) })),
      { title: 'Go to Step', placeHolder: 'Type the number of a dumped step' },
    );
    if (choice) await request(session, 'graphstep/goToStep', { step: choice.step });
  }

  async toggleKernelStepping(): Promise<void> {
    const session = activeReplay();
    if (!session) return;
    await request(session, 'graphstep/setKernelStepping', { enabled: !this.positions.get(session)?.kernelStepping });
  }

  dispose(): void {
    this.resources.dispose();
  }

  private refresh(): void {
    const session = activeReplay();
    const position = session && this.positions.get(session);
    if (!position) return this.item.hide();
    this.item.text = `$(history) ${describe(position)}`;
    this.item.show();
  }
}
