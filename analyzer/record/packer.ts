/** Makes the finished steps of a recording smaller: packs them, and reduces those over the budget to statistics. */
import { causeOf } from '../common/errors';
import type { GrowingRun } from '../open';
import { StepBudget } from './budget';

export class Packer {
  private readonly budget?: StepBudget;
  private readonly unpacked = new Set<number>();
  private readonly surplus: number[] = [];
  private readonly told = new Set<string>();
  private newest?: number;
  private working = Promise.resolve();

  constructor(
    private readonly dump: GrowingRun,
    private readonly keepSteps: number | undefined,
    private readonly notice: (text: string) => void,
  ) {
    this.budget = keepSteps === undefined ? undefined : new StepBudget(keepSteps);
  }

  /** Call it for each step that has been revealed. */
  admit(step: number): void {
    if (step === this.newest) return;
    this.newest = step;
    this.unpacked.add(step);
    const surplus = this.budget?.admit(step);
    if (surplus !== undefined) this.surplus.push(surplus);
  }

  /** This runs beside the script's next step. */
  work(): Promise<void> {
    return (this.working = this.working.then(() => this.catchUp()));
  }

  /** Call it when the script has ended, and nothing more will be revealed. */
  finish(): Promise<void> {
    return this.work();
  }

  private async catchUp(): Promise<void> {
    for (const step of this.surplus.splice(0)) {
      this.tellOnce('budget', `Tensors are kept for at most ${this.keepSteps} steps. The others keep statistics.`);
      this.unpacked.delete(step);
      await this.dump.summarise(step).catch((error: unknown) => {
        this.notice(`Step ${step} could not be reduced to statistics: ${causeOf(error)}.`);
      });
    }
    for (const step of this.unpacked) {
      this.unpacked.delete(step);
      await this.dump.pack(step).catch((error: unknown) => {
        this.tellOnce('pack', `Step ${step} could not be packed, and so takes more room: ${causeOf(error)}.`);
      });
    }
  }

  private tellOnce(kind: string, text: string): void {
    if (!this.told.has(kind)) this.notice(text);
    this.told.add(kind);
  }
}
