/** Watches the space that is left for a recording. */
import fs from 'node:fs';
import { UserError } from '../common/errors';

const MB = 1e6;
export const DEFAULT_RESERVE_MB = 200;

const inMb = (bytes: number) => `${Math.round(bytes / MB).toLocaleString('en-US')} MB`;

export class Disk {
  private readonly reserve: number;
  private largestStep = 0;

  constructor(
    private readonly folder: string,
    reserveMb = DEFAULT_RESERVE_MB,
  ) {
    this.reserve = reserveMb * MB;
  }

  noteStep(bytes: number): void {
    this.largestStep = Math.max(this.largestStep, bytes);
  }

  /** Throws a `UserError` unless one more step fits above the reserve, beside the pack that is made of the last. */
  requireRoomForStep(): void {
    const shortage = this.shortage(this.reserve + 2 * this.largestStep);
    if (shortage) throw new UserError(shortage);
  }

  /** Says so when a step that is being written has used up half of the reserve. */
  emergency(): string | undefined {
    return this.shortage(this.reserve / 2);
  }

  private shortage(needed: number): string | undefined {
    const { bavail, bsize } = fs.statfsSync(this.folder);
    if (bavail * bsize >= needed) return undefined;
    const step = this.largestStep > 0 ? `A step takes about ${inMb(Math.max(this.largestStep, MB))}, and ` : '';
    return (
      `Stopped because the disk is low: ${inMb(bavail * bsize)} are free at ${this.folder}. ` +
      `${step}${inMb(this.reserve)} are to stay free. Make room, keep fewer steps, or choose operators.`
    );
  }
}
