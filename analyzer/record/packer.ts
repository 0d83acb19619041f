/** Makes the finished steps of a recording smaller: packs them, and reduces those over the budget to statistics. */
import { causeOf } from '../common/errors';
import type { GrowingRun } from '../open';
import { StepBudget } from './budget';

export class Packer {
  private readonly budget?: StepBudget;
  private readonly unpacked: number[] = [];
  private readonly surplus: number[] = [];
  private toldOfBudget = false;

  constructor(
    private readonly dump: GrowingRun,
    private readonly keepSteps: number | undefined,
    private readonly notice: (text: string) => void,
  ) {
    this.budget = keepSteps === undefined ? undefined : new StepBudget(keepSteps);
  }

  /** Call it for each step that has been revealed. */
  admit(step: number): void {
    this.unpacked.push(step);
    const surplus = this.budget?.admit(step);
    if (surplus !== undefined) this.surplus.push(surplus);
  }

  /** This runs beside the script's next step. */
  async work(): Promise<void> {
    for (const step of this.surplus.splice(0)) {
      if (!this.toldOfBudget) {
        this.notice(`Tensors are kept for at most ${this.keepSteps} steps. The others keep statistics.`);
      }
      this.toldOfBudget = true;
      await this.dump.summarise(step).catch((error: unknown) => {
        this.notice(`Step ${step} could not be reduced to statistics: ${causeOf(error)}.`);
      });
    }
    await this.finish();
  }

  /** Call it when the script has ended, and nothing more will be revealed. */
  async finish(): Promise<void> {
    for (const step of this.unpacked.splice(0)) await this.dump.pack(step);
  }
}
