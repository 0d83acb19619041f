/**
 * Sees that a stop reaches the screen whole. A new editor begins to draw stops only once VS Code is idle, and misses the
 * inline values until then. A stop loses its explanation if VS Code reads the call stack twice at once. Neither is
 * reported, so this watches for the requests that drawing makes, and has the adapter send again what was not asked for.
 */
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';

/** What the editor could draw of a frame: nothing if the user has turned to something else. */
export type Sight = 'unfocused' | 'left' | 'line' | 'line and values';

export type Remedy = 'graphstep/repeatQuietly' | 'graphstep/repeatValues';

export interface Screen {
  noteEditors(): void;
  /** An editor that has opened since `noteEditors` may have had no size yet when it was scrolled to the frame. */
  revealInNewEditor(frame: Dap.StackFrame): void;
  sightOf(frame: Dap.StackFrame): Sight;
  send(remedy: Remedy): void;
}

interface Stop {
  readonly threadId?: number;
  readonly isExplained: boolean;
  top?: Dap.StackFrame;
  readonly asked: Set<string>;
}

const FIRST_WAIT_MS = 500;
/** Each waits twice as long as the last. */
const TRIES = 7;

const MOVES = new Set([
  'continue',
  'reverseContinue',
  'next',
  'stepIn',
  'stepOut',
  'stepBack',
  'restart',
  'disconnect',
]);

export class StopCheck {
  private stop?: Stop;
  private stackRequests = new Set<number>();
  /** A stop that is sent again keeps its frames. */
  private tried = { frame: 0, times: 0 };
  private timer?: NodeJS.Timeout;

  constructor(private readonly screen: Screen) {}

  request({ command, seq, arguments: args }: Dap.Request): void {
    if (MOVES.has(command)) return this.end();
    const { stop } = this;
    if (command === 'stackTrace' && (args as Dap.StackTraceArguments).threadId === stop?.threadId)
      this.stackRequests.add(seq);
    // Until the frames are known, a request is about the last stop.
    if (!stop?.top) return;
    if (command !== 'graphstep/inlineValues' || (args as { frameId: number }).frameId === stop.top.id)
      stop.asked.add(command);
    if (command === 'graphstep/endQuietStop') this.start();
  }

  message({ event, request_seq: answered = -1, body }: Partial<Dap.Event & Dap.Response>): void {
    if (event === 'continued' || event === 'stopped') this.end();
    if (event === 'stopped') {
      const { threadId, reason } = body as Dap.StoppedEvent['body'];
      this.stop = { threadId, isExplained: reason === 'exception', asked: new Set() };
      this.screen.noteEditors();
    }
    if (this.stop && this.stackRequests.delete(answered))
      this.stop.top ??= (body as Partial<Dap.StackTraceResponse['body']> | undefined)?.stackFrames?.[0];
  }

  /** Call this when VS Code has turned to a frame. */
  start(): void {
    const { stop } = this;
    const top = stop?.top;
    if (!top?.source) return;
    this.screen.revealInNewEditor(top);
    if (this.tried.frame !== top.id) this.tried = { frame: top.id, times: 0 };
    clearTimeout(this.timer);
    if (this.tried.times < TRIES)
      this.timer = setTimeout(() => this.check(stop!, top), FIRST_WAIT_MS * 2 ** this.tried.times);
  }

  end(): void {
    clearTimeout(this.timer);
    this.stop = undefined;
    this.stackRequests.clear();
  }

  private check({ isExplained, asked }: Stop, top: Dap.StackFrame): void {
    const sight = this.screen.sightOf(top);
    if (sight === 'left') return;
    this.tried.times++;
    if (sight === 'unfocused' || (isExplained && !asked.has('exceptionInfo'))) {
      this.screen.send('graphstep/repeatQuietly');
    } else if (sight === 'line and values' && !asked.has('graphstep/inlineValues')) {
      this.screen.send('graphstep/repeatValues');
      this.start();
    }
  }
}
