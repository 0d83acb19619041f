/** Moves the replay, and tells the client where it stopped. */
import { setImmediate } from 'node:timers/promises';
import type { DebugProtocol } from '@vscode/debugprotocol';
import { signatureOf, whereabouts, type Direction, type Position } from '../analyzer/replay/position';
import { requireStep } from '../analyzer/replay/lookup';
import type { Replay, Stop } from '../analyzer/replay/replay';
import type { Explanation } from '../analyzer/replay/rules/stop-rule';
import type { Stride } from '../analyzer/replay/stepping';
import type { Rank } from '../analyzer/run/run';
import { Announcer, type Manner } from './announcer';
import type { Client } from './client';
import { explain } from './errors';
import type { BodyOf } from '../protocol/adapter';
import { stoppedEvent } from './stopped';
import { threadOf, type Target } from './target';

/** The reason for which a move's signal is aborted when the user pauses. */
export const PAUSED = 'paused';

/** A statement that has been edited is no line of the user's file, so a step does not end there. */
async function stepPastEdits(replay: Replay, rank: Rank, stride: Stride): Promise<Stop> {
  let stop = await replay.step(rank, stride);
  while (stop.reason === 'step' && stop.position.moment.visit?.isEdited)
    stop = await replay.step(rank, stride === 'out' ? 'over' : stride);
  return stop;
}

export interface OnDemand {
  kept(): readonly number[];
  /** Whether it is worth trying. A job that runs has kept other steps than when it was last held. */
  mayHave(step: number): boolean;
  record(step: number): Promise<void>;
}

export class Execution {
  /** Makes a move that can reach the last step. A live session puts in one that waits there for more. */
  forward: (go: () => Stop | Promise<Stop>, signal: AbortSignal, isStepping: boolean) => Stop | Promise<Stop> = (go) =>
    go();
  /** The steps that a running job can record on demand. */
  onDemand?: OnDemand;
  readonly announcer: Announcer;
  private moving = Promise.resolve();
  private lastMove = 0;
  private interruption = new AbortController();
  private kernelStepping = false;
  private viewed?: Rank;
  /** A restart replaces the target's replay while the old one may still be running. */
  private lastMoved?: Replay;
  /** The move whose stop the client shows, and where its frames stood. */
  private shown?: { readonly move: number; readonly signature: string };

  /** `onMove` is called when what was shown of the last stop no longer holds. */
  constructor(
    private readonly client: Client,
    private readonly target: Target,
    private readonly onMove: () => void,
  ) {
    this.announcer = new Announcer(client);
  }

  /** The rank that the user is looking at. */
  get focus(): Rank {
    return this.viewed ?? this.target.replay.leader;
  }

  get position(): Position {
    return this.target.replay.positionOf(this.focus) ?? this.target.replay.stop.position;
  }

  /** Runs from the entry, or stops there if the launch asks for that. */
  start(): void {
    this.viewed = undefined;
    if (this.target.attributes.stopOnEntry) this.leap((replay) => replay.stop, 'stepped');
    else this.continue(1);
  }

  continue(direction: Direction): void {
    this.advance(false, (replay) => replay.continue(direction));
  }

  step(stride: Stride, { threadId, granularity }: DebugProtocol.NextArguments): void {
    this.target.rankOf(threadId);
    const byKernel = stride !== 'out' && (this.kernelStepping || granularity === 'instruction');
    this.advance(true, (replay) => {
      // A live run may have been read again since the request.
      const rank = this.target.rankOf(threadId);
      return byKernel ? replay.stepKernel(rank, stride === 'back' ? -1 : 1) : stepPastEdits(replay, rank, stride);
    });
  }

  steps(): BodyOf<'graphstep/steps'> {
    const kept = this.onDemand?.kept() ?? [];
    return {
      steps: this.focus.stepNumbers(),
      current: this.position.plan.step.number,
      ...(kept.length > 0 && { kept }),
    };
  }

  goToStep(step: number): void {
    const { focus, onDemand, target } = this;
    const isToRecord = onDemand?.mayHave(step) === true && !focus.stepNumbers().includes(step);
    if (!isToRecord) requireStep(focus, step);
    this.leap(async () => {
      if (isToRecord) await onDemand.record(step);
      return target.replay.goToStep(target.rankOf(threadOf(focus)), step);
    });
  }

  /** Moves straight to a position, which may lie in any step of any rank. A `stopped` event follows. */
  jumpTo(position: Position, reason = 'goto', explanation?: Explanation): void {
    this.leap((replay) => replay.jumpTo(position, reason, explanation));
  }

  /** Tells the client of the current stop again, after the frames have changed under it. */
  refresh(): void {
    this.leap((replay) => replay.stop, 'bare');
  }

  /** Tells the client of the stop again if an edit has moved its frames, and says whether it had. */
  repeatStop(): boolean {
    const { stop } = this.target.replay;
    if (this.shown?.move !== this.lastMove || this.shown.signature === signatureOf(stop.position.moment)) return false;
    // At a breakpoint, VS Code would also turn the side bar to its debug view.
    this.move(() => ({ ...stop, reason: stop.reason === 'breakpoint' ? 'goto' : stop.reason }));
    return true;
  }

  pause(): void {
    this.interruption.abort(PAUSED);
    this.lastMoved?.pause();
  }

  /** Ends the running move, if there is one, without a `stopped` event. */
  async halt(): Promise<void> {
    this.lastMove++;
    this.announcer.forget();
    this.interruption.abort();
    this.lastMoved?.pause();
    await this.moving;
  }

  /** Ends the running move, and tells the client that the stop which it shows is over. */
  async leave(): Promise<void> {
    await this.halt();
    this.sendContinued();
  }

  setKernelStepping(enabled: boolean): void {
    this.kernelStepping = enabled;
    this.sendPosition();
  }

  view(rank: Rank): void {
    if (rank === this.focus) return;
    this.viewed = rank;
    this.sendPosition();
  }

  /** A move that the client has not asked for by stepping. Unless told, it keeps showing parts of the last stop. */
  private leap(go: (replay: Replay) => Stop | Promise<Stop>, manner: Manner = 'quiet'): void {
    this.sendContinued();
    this.move(go, manner);
  }

  private sendContinued(): void {
    if (this.lastMoved)
      this.client.emit('continued', { threadId: threadOf(this.lastMoved.leader), allThreadsContinued: true });
  }

  private advance(isStepping: boolean, go: (replay: Replay) => Stop | Promise<Stop>): void {
    this.move(() =>
      this.forward(() => go((this.lastMoved = this.target.replay)), this.interruption.signal, isStepping),
    );
  }

  /** Starts a move in place of any that is running. Exactly one `stopped` event ends the last move asked for. */
  private move(go: (replay: Replay) => Stop | Promise<Stop>, manner: Manner = 'stepped'): void {
    const { replay } = this.target;
    const halted = this.halt();
    const ticket = this.lastMove;
    this.interruption = new AbortController();
    this.lastMoved = replay;
    this.moving = (async () => {
      await halted;
      // The protocol wants the response to the request before the event that follows from it.
      await setImmediate();
      if (ticket !== this.lastMove) return;
      const stop = await this.attempt(replay, go);
      if (ticket === this.lastMove) this.announce(stop, manner);
    })().catch((error: unknown) => this.client.print('stderr', explain(error)));
  }

  /** A move that fails leaves the replay where it was, and still stops, so that the client is not left running. */
  private async attempt(replay: Replay, go: (replay: Replay) => Stop | Promise<Stop>): Promise<Stop> {
    try {
      if (!this.interruption.signal.aborted) return await go(replay);
    } catch (error) {
      this.client.print('stderr', explain(error));
    }
    return { ...this.target.replay.stop, reason: 'pause', hits: [], explanation: undefined };
  }

  private announce(stop: Stop, manner: Manner): void {
    this.viewed = undefined;
    this.onMove();
    this.target.reportProblems();
    this.target.reportSources();
    this.sendPosition();
    this.shown = { move: this.lastMove, signature: signatureOf(stop.position.moment) };
    this.announcer.announce(stoppedEvent(this.target.program.run, stop, this.client), manner);
  }

  private sendPosition(): void {
    const { graph, nodes, ...place } = whereabouts(this.position);
    this.client.emit('graphstep/position', {
      ...place,
      graph: graph.id,
      nodes: nodes.map((node) => node.index),
      kernelStepping: this.kernelStepping,
    });
  }
}
