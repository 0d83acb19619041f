/** Runs Check Whole Run, with progress and cancel, and keeps its view true to the session that it came from. */
import * as vscode from 'vscode';
import type { ListedHit } from '../../protocol/adapter/watch';
import { onEditsSettled } from '../edits/settled';
import { onEvent, onRestart, request } from '../session';
import { replayFor } from '../start-replay';
import { focusView, keepingFocus } from '../stops';
import { HitsView, VIEW } from './hits-view';

const setChecking = (value: boolean) => vscode.commands.executeCommand('setContext', 'graphstep.checking', value);

export class RunChecker implements vscode.Disposable {
  private readonly view = new HitsView();
  private session?: vscode.DebugSession;
  private running = Promise.resolve();
  private readonly listener = vscode.Disposable.from(
    vscode.debug.onDidTerminateDebugSession((session) => this.forget(session)),
    onRestart((session) => this.forget(session)),
  );

  private readonly edits = onEditsSettled(
    (session) =>
      session === this.session && this.view.relocate((ranges) => request(session, 'graphstep/follow', { ranges })),
  );

  async check(dump?: unknown): Promise<void> {
    const session = await replayFor(dump);
    if (!session) return;
    await this.cancel();
    const options = { location: vscode.ProgressLocation.Notification, title: 'Checking the run', cancellable: true };
    const run = vscode.window.withProgress(options, (progress, token) => this.run(session, progress, token));
    this.running = Promise.resolve(run).catch(() => undefined);
    await run;
  }

  async cancel(): Promise<void> {
    if (this.session) await request(this.session, 'graphstep/cancelCheck', undefined);
    await this.running;
  }

  async goTo(hit: ListedHit): Promise<void> {
    const { session } = this;
    if (session) await keepingFocus(focusView(VIEW), () => request(session, 'graphstep/goToHit', hit));
  }

  dispose(): void {
    this.listener.dispose();
    this.edits.dispose();
    this.view.dispose();
  }

  private forget(session: vscode.DebugSession): void {
    if (session !== this.session) return;
    this.session = undefined;
    this.view.clear();
  }

  private async run(
    session: vscode.DebugSession,
    progress: vscode.Progress<{ message: string; increment: number }>,
    token: vscode.CancellationToken,
  ): Promise<void> {
    this.session = session;
    this.view.clear('Checking…');
    const listeners = vscode.Disposable.from(
      token.onCancellationRequested(() => this.cancel()),
      onEvent('graphstep/checked', (sender, step) => {
        if (sender !== session) return;
        this.view.add(step);
        progress.report({ message: `step ${step.step}`, increment: 100 / step.total });
      }),
    );
    void setChecking(true);
    void vscode.commands.executeCommand(`${VIEW}.focus`, { preserveFocus: true });
    try {
      this.view.finish(await request(session, 'graphstep/checkRun', undefined));
    } catch (error) {
      this.view.clear();
      // Ending the session fails the request, which is no news to the user.
      if (this.session) throw error;
    } finally {
      listeners.dispose();
      void setChecking(false);
    }
  }
}
