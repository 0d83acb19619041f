import * as vscode from 'vscode';
import type { PositionEvent } from '../../protocol/adapter';
import type { DataRequests, ReplayState } from '../../protocol/pages/graph';
import type { RequestOf } from '../../protocol/pages';
import { onEditsSettled } from '../edits/settled';
import { onEvent, onRestart, request } from '../session';

const ENDED = 'The replay has ended. Start it again to open more groups or read values.';

/** Knows where each running replay stands. The pages show the active one, or else the one that last moved. */
export class Replays implements vscode.Disposable {
  /** The replay to show comes last. */
  private readonly stopped = new Map<string, { session: vscode.DebugSession; position: PositionEvent }>();
  private readonly seen = new WeakSet<vscode.DebugSession>();
  private stops = 0;
  private edits = 0;
  private anyEnded = false;
  private readonly changed = new vscode.EventEmitter<{ readonly firstStop: boolean }>();
  readonly onDidChange = this.changed.event;

  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    onEvent('graphstep/position', (session, position) => this.bringForward(session, position)),
    onEditsSettled(() => {
      this.edits++;
      this.changed.fire({ firstStop: false });
    }),
    vscode.debug.onDidChangeActiveDebugSession((session) => {
      const known = session && this.stopped.get(session.id);
      if (known) this.bringForward(known.session, known.position);
    }),
    vscode.debug.onDidTerminateDebugSession((session) => this.drop(session)),
    onRestart((session) => this.drop(session)),
  );

  /** The page reads its lines again whenever this differs, so it also counts the edits. */
  get state(): ReplayState & { readonly edits?: number } {
    const { shown } = this;
    if (!shown) return { kind: this.anyEnded ? 'ended' : 'none' };
    return {
      kind: 'stopped',
      session: shown.session.id,
      stop: this.stops,
      position: shown.position,
      edits: this.edits,
    };
  }

  get session(): vscode.DebugSession | undefined {
    return this.shown?.session;
  }

  async request(asked: RequestOf<DataRequests>): Promise<unknown> {
    const { session } = this;
    if (!session) throw new Error(ENDED);
    return request(session, 'graphstep/panel', asked).catch((error: unknown) => {
      throw this.stopped.has(session.id) ? error : new Error(ENDED);
    });
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private get shown() {
    return this.stopped.get(vscode.debug.activeDebugSession?.id ?? '') ?? [...this.stopped.values()].at(-1);
  }

  private drop(session: vscode.DebugSession): void {
    if (!this.stopped.delete(session.id)) return;
    this.anyEnded = true;
    this.changed.fire({ firstStop: false });
  }

  private bringForward(session: vscode.DebugSession, position: PositionEvent): void {
    const firstStop = !this.seen.has(session);
    this.seen.add(session);
    this.stopped.delete(session.id);
    this.stops++;
    this.stopped.set(session.id, { session, position });
    this.changed.fire({ firstStop });
  }
}
