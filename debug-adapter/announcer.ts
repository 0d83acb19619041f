/** Sends the `stopped` events. protocol/adapter/stops.ts says what a quiet one is. */
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import '../protocol/adapter/stops';
import type { Client } from './client';

/**
 * What a stop may do in the editor. After a stepping command it takes the keyboard, as in any debugger. A `quiet` one
 * does not, and a `bare` one also has no explanation beside its line, since VS Code moves the keyboard into that.
 */
export type Manner = 'stepped' | 'quiet' | 'bare';

type Stopped = Dap.StoppedEvent['body'];

export class Announcer {
  private last?: Stopped;
  private quiet?: { readonly event: Stopped; hasFrames?: boolean; isReordered?: boolean };

  constructor(private readonly client: Client) {}

  announce(event: Stopped, manner: Manner): void {
    const isQuiet = manner !== 'stepped' && this.client.isEditor;
    this.last = isQuiet && manner === 'bare' && event.reason === 'exception' ? { ...event, reason: 'goto' } : event;
    if (isQuiet) this.repeatQuietly();
    else this.client.emit('stopped', event);
  }

  repeatQuietly(): void {
    if (!this.last || this.quiet) return;
    this.quiet = { event: this.last };
    this.client.emit('stopped', { ...this.last, preserveFocusHint: true });
  }

  /** The extension can show only the first thread, so that of a quiet stop leads the list until it is shown. */
  ordered(threads: Dap.Thread[]): Dap.Thread[] {
    const own = threads.find(({ id }) => id === this.quiet?.event.threadId);
    if (!own || own === threads[0]) return threads;
    this.quiet!.isReordered = true;
    return [own, ...threads.filter((thread) => thread !== own)];
  }

  /** Call this as the client is given a thread's frames. */
  noteFrames(threadId: number, [top]: readonly Dap.StackFrame[]): void {
    const { quiet } = this;
    if (quiet?.event.threadId !== threadId || quiet.hasFrames) return;
    quiet.hasFrames = true;
    const body = { source: top?.source, isExplained: quiet.event.reason === 'exception' };
    setImmediate(() => this.quiet === quiet && this.client.emit('graphstep/quietStop', body));
  }

  endQuietStop(isShown: boolean): void {
    if (!this.quiet?.hasFrames) return;
    const { event, isReordered } = this.quiet;
    this.quiet = undefined;
    // Either event makes the client list the threads again.
    if (!isShown) this.client.emit('stopped', event);
    else if (isReordered) this.client.emit('thread', { reason: 'started', threadId: event.threadId! });
  }

  forget(): void {
    this.last = this.quiet = undefined;
  }
}
