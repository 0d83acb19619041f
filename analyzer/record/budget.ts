/** Chooses the steps whose tensors stay on disk: the latest, and a sample of the others that thins as the run grows. */

/** One step is being written, and another is being summarised, besides those that are kept. */
const IN_TRANSIT = 2;

/** Room for the first step and the latest. */
export const FEWEST_KEPT_STEPS = IN_TRANSIT + 2;

export class StepBudget {
  private readonly kept: { readonly step: number; readonly ordinal: number }[] = [];
  private readonly capacity: number;
  private admitted = 0;
  private stride = 2;

  constructor(mostOnDisk: number) {
    this.capacity = mostOnDisk - IN_TRANSIT;
  }

  /** Takes in a new step, and returns the step that has to go for it. The first step never does. */
  admit(step: number): number | undefined {
    this.kept.push({ step, ordinal: this.admitted++ });
    if (this.kept.length <= this.capacity) return undefined;
    const earlier = this.kept.slice(0, -Math.ceil(this.capacity / 2));
    for (; ; this.stride *= 2) {
      const index = earlier.findLastIndex(({ ordinal }) => ordinal % this.stride !== 0);
      if (index >= 0) return this.kept.splice(index, 1)[0]?.step;
    }
  }
}
