/** A new file of tensors. It never changes once it is closed, and its name is not used again. */
import fs from 'node:fs';
import path from 'node:path';

export const ALIGNMENT = 16;

export class DataFile {
  private descriptor?: number;
  private size = 0;

  constructor(
    private readonly folder: string,
    readonly name: string,
  ) {}

  /** Where the next tensor begins. */
  align(): number {
    this.descriptor ??= fs.openSync(path.join(this.folder, this.name), 'wx');
    return (this.size = Math.ceil(this.size / ALIGNMENT) * ALIGNMENT);
  }

  append(bytes: Uint8Array): void {
    for (let done = 0; done < bytes.length;) {
      done += fs.writeSync(this.descriptor!, bytes, done, bytes.length - done, this.size + done);
    }
    this.size += bytes.length;
  }

  /** A file that was given no tensor is not made, and one that could not be filled is taken away. */
  async fill<T>(work: () => Promise<T>): Promise<T> {
    try {
      const result = await work();
      // The last tensor may be an empty one, which lies past the padding.
      if (this.descriptor !== undefined) fs.ftruncateSync(this.descriptor, this.size);
      return result;
    } catch (error) {
      if (this.descriptor !== undefined) fs.rmSync(path.join(this.folder, this.name), { force: true });
      throw error;
    } finally {
      if (this.descriptor !== undefined) fs.closeSync(this.descriptor);
    }
  }
}
