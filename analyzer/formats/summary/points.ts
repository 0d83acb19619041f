/** The points of one scalar. */
import { doubled } from '../../common/collections';

/** Three lists of one length. Wall times are in seconds since the epoch. */
export interface Points {
  readonly steps: Float64Array;
  readonly values: Float64Array;
  readonly wallTimes: Float64Array;
}

export class PointList {
  private steps = new Float64Array(4);
  private values = new Float64Array(4);
  private wallTimes = new Float64Array(4);
  private count = 0;

  add(step: number, value: number, wallTime: number): void {
    if (this.count === this.steps.length) this.grow();
    this.steps[this.count] = step;
    this.values[this.count] = value;
    this.wallTimes[this.count++] = wallTime;
  }

  /** Those so far. */
  points(): Points {
    const filled = (list: Float64Array) => list.subarray(0, this.count);
    return { steps: filled(this.steps), values: filled(this.values), wallTimes: filled(this.wallTimes) };
  }

  private grow(): void {
    this.steps = doubled(this.steps);
    this.values = doubled(this.values);
    this.wallTimes = doubled(this.wallTimes);
  }
}
