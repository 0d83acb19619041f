import { UserError } from '../analyzer/common/errors';

/**
 * Numbers that stand for things until the replay moves. Unlike the protocol library's handles, a number is never used
 * twice, so a late request fails instead of getting another step's tensor.
 */
export class References<T> {
  private readonly items = new Map<number, T>();
  private last = 0;

  add(item: T): number {
    this.items.set(++this.last, item);
    return this.last;
  }

  get(reference: number): T {
    const item = this.items.get(reference);
    if (item === undefined) throw new UserError('The replay has moved on since this was shown.');
    return item;
  }

  clear(): void {
    this.items.clear();
  }
}
