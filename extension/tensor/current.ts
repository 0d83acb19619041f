import * as vscode from 'vscode';
import type { ArgumentsOf, BodyOf, CustomCommand } from '../../protocol/adapter';
import type { StepAddress, Subject } from '../../protocol/adapter/tensor';
import { Replays } from '../panel/replays';
import { request } from '../session';

/** What the viewer and the timeline follow: the replay's place, and the tensor that the user last chose. */
export class Current implements vscode.Disposable {
  private readonly replays = new Replays();
  private readonly selected = new vscode.EventEmitter<void>();
  readonly onDidMove = this.replays.onDidChange;
  readonly onDidSelect = this.selected.event;
  /** Grows with every stop, and when a replay ends. */
  version = 0;
  subject?: Subject;

  private readonly subscriptions = vscode.Disposable.from(
    this.replays,
    this.selected,
    this.onDidMove(() => this.version++),
  );

  get place(): StepAddress | undefined {
    const { state } = this.replays;
    return state.kind === 'stopped' ? { rank: state.position.rank, step: state.position.step } : undefined;
  }

  get sessionId(): string | undefined {
    return this.replays.session?.id;
  }

  select(subject: Subject): void {
    this.subject = subject;
    this.selected.fire();
  }

  async ask<Command extends CustomCommand>(command: Command, args: ArgumentsOf<Command>): Promise<BodyOf<Command>> {
    const { session } = this.replays;
    if (!session) throw new Error('No replay is running. Start it again to read other steps.');
    return request(session, command, args);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
