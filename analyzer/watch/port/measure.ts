/** How far a port's tensor is from the reference's. */
import { UserError } from '../../common/errors';
import { type Reading, sweepStatistics } from '../../tensor';
import { type Difference, sweepDifferences, type Tolerance } from '../../tensor/difference';
import type { FullStatistics } from '../../tensor/statistics';
import { elementCount } from '../../tensor/types';
import { isDense } from '../trace/values/health';

export interface Distance {
  readonly difference: Difference;
  /** The largest error, as a share of the reference's largest element. */
  readonly error: number;
}

export const magnitudeOf = (statistics?: FullStatistics): number =>
  statistics ? Math.max(Math.abs(statistics.min), Math.abs(statistics.max)) || 0 : 0;

/** Counts what it reads, so that a comparison can say whether it saw everything. */
export class Measurer {
  unread = 0;

  constructor(
    private readonly tolerance: Tolerance,
    private readonly signal?: AbortSignal,
  ) {}

  async statistics(readings: readonly Reading[]): Promise<(FullStatistics | undefined)[]> {
    const results = (await sweepStatistics(readings.filter(isDense), { signal: this.signal })).values();
    return readings.map((reading) => {
      const result = isDense(reading) ? results.next().value : undefined;
      return result instanceof Error ? undefined : result;
    });
  }

  /** Undefined unless both can be read, and have the same number of elements. `scale` stands for the reference's magnitude. */
  async distance(
    own: Reading,
    theirs: Reading,
    scale?: number,
    tolerance = this.tolerance,
  ): Promise<Distance | undefined> {
    const isLost = (one: Reading) => one.kind === 'summary' || (one.kind === 'missing' && one.damaged);
    if (isLost(own) || isLost(theirs)) this.unread++;
    if (!isDense(own) || !isDense(theirs)) return undefined;
    if (elementCount(own.shape) !== elementCount(theirs.shape)) return undefined;
    const [difference] = await sweepDifferences([[own, { ...theirs, shape: own.shape }]], tolerance, {
      signal: this.signal,
    });
    if (!difference || difference instanceof UserError) return void this.unread++;
    const magnitude = scale ?? magnitudeOf((await this.statistics([theirs]))[0]);
    return { difference, error: difference.maxAbsError === 0 ? 0 : difference.maxAbsError / magnitude };
  }
}
