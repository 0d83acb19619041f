/** Threads and call stacks. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import { counted } from '../analyzer/common/text';
import { framesAt, type Frame } from '../analyzer/replay/frame';
import type { Position } from '../analyzer/replay/position';
import type { Rank } from '../analyzer/run/run';
import type { Visit } from '../analyzer/source';
import type { Client } from './client';
import { operatorsLabel, placeLabel } from './labels';
import type { Listings } from './listings';
import { References } from './references';
import { threadOf, type Target } from './target';

const NOWHERE = { line: 0, column: 0 };

const frameName = ({ functionName, instance }: Visit): string =>
  instance ? `${functionName} [${instance}]` : functionName;

export class Stack {
  private readonly frames = new References<Frame>();
  private readonly traces = new Map<Rank, DebugProtocol.StackFrame[]>();

  constructor(
    private readonly client: Client,
    private readonly target: Target,
    private readonly listings: Listings,
  ) {}

  clear(): void {
    this.frames.clear();
    this.traces.clear();
  }

  frame(id: number): Frame {
    return this.frames.get(id);
  }

  threads(): DebugProtocol.Thread[] {
    if (!this.target.isOpen) return [];
    const { replay, program } = this.target;
    return program.run.ranks.map((rank) => {
      const step = replay.stepOf(rank);
      // The pass of another rank is not known until its step has been read.
      const pass = rank === replay.leader ? `, ${replay.stop.position.moment.pass}` : '';
      return {
        id: threadOf(rank),
        name: `Rank ${rank.id}: ${step === undefined ? 'no steps' : `step ${step}`}${pass}`,
      };
    });
  }

  trace({ threadId, startFrame = 0, levels }: DebugProtocol.StackTraceArguments) {
    const rank = this.target.rankOf(threadId);
    const all = this.traces.get(rank) ?? this.build(this.target.replay.positionOf(rank));
    this.traces.set(rank, all);
    return { stackFrames: all.slice(startFrame, levels ? startFrame + levels : undefined), totalFrames: all.length };
  }

  private build(position: Position | undefined): DebugProtocol.StackFrame[] {
    if (!position) return [];
    return framesAt(position).flatMap((frame, level) => {
      const { visit } = frame;
      const name = level === 0 || !visit ? this.topName(position) : frameName(visit);
      const shown = { id: this.frames.add(frame), name, ...this.place(frame) };
      const folded = visit?.libraryFrames().length;
      if (!folded) return [shown];
      const label = counted(folded, 'framework frame');
      return [shown, { id: this.frames.add(frame), name: label, presentationHint: 'label' as const, ...NOWHERE }];
    });
  }

  private topName(position: Position): string {
    const { visit, pass } = position.moment;
    const isLine = visit && pass === 'forward' && position.kernel === undefined;
    const parts = [isLine ? undefined : operatorsLabel(position), visit && frameName(visit)];
    return `${parts.filter(Boolean).join(' in ')} (${placeLabel(this.target.program.run, position)})`;
  }

  private place({ visit, position }: Frame): Omit<DebugProtocol.StackFrame, 'id' | 'name'> {
    if (visit) {
      const { file, line, column } = visit.location;
      return { source: this.client.source(file), line: this.client.line(line), column: this.client.column(column) };
    }
    // Running to the end should leave the user's own file in the editor.
    if (this.target.replay.stop.reason === 'end') return NOWHERE;
    const { source, line } = this.listings.locate(position);
    return { source, line: this.client.line(line), column: this.client.column(0) };
  }
}
