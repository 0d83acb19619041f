/** Tells a job that may train without a dump what to record. `recorder/graphstep_recorder/orders.py` is the other end. */
import type { WantedSteps } from '../replay/rules/wanted-steps';

/** A condition on the step is worked out for so many steps at a time. */
const HORIZON = 500;

/** For a process that is not the recorded one, or no longer. */
export const DISMISSAL = `${JSON.stringify({ steps: 'none', dismissed: true, go: true })}\n`;

export class Orders {
  /** The steps that could be recorded on demand when the job was last held. */
  kept: readonly number[] = [];
  private wanted: WantedSteps = { steps: 'none' };
  private choice?: { readonly chosen: readonly number[]; readonly first: number; readonly end: number };
  private request?: { readonly pause: true } | { readonly asked: number };

  /** `broadcast` writes to all ranks. */
  constructor(private readonly broadcast: (line: string) => void) {}

  get wantsAll(): boolean {
    return this.wanted.steps === 'all';
  }

  /** With `go`, it ends a rank's hold. */
  line(go = false): string {
    const { steps, newGraphs = false } = this.wanted;
    const kind = typeof steps === 'string' ? steps : 'some';
    return `${JSON.stringify({ steps: kind, ...this.choice, new_graphs: newGraphs, ...this.request, go })}\n`;
  }

  want(wanted: WantedSteps): void {
    if (wanted.steps === this.wanted.steps && wanted.newGraphs === this.wanted.newGraphs) return;
    this.wanted = wanted;
    this.choice = undefined;
    this.broadcast(this.line());
  }

  /** Has the last steps recorded at the end of the one that is running, and the job held there. */
  pause(): void {
    this.request = { pause: true };
    this.broadcast(this.line());
  }

  /** Has a kept step recorded. A job that is held does that when it is next waited for, and does not train on. */
  ask(step: number): void {
    this.request = { asked: step };
    this.broadcast(this.line());
  }

  /** Call it when all ranks are held. */
  settle(): void {
    this.request = undefined;
  }

  /** For a rank that has come to a step of which it has had no word. */
  async answer(first: number): Promise<string> {
    const { steps } = this.wanted;
    if (typeof steps === 'string') return this.line();
    const chosen = [];
    for (let step = first; step < first + HORIZON; step++) if (await steps(step)) chosen.push(step);
    if (steps === this.wanted.steps) this.choice = { chosen, first, end: first + HORIZON };
    return this.line();
  }
}
