import { messageOf } from '../host';

/** An answer, with the question that it belongs to. */
export interface Memo<T> {
  readonly key: string;
  readonly value: T;
}

/** The answer to the latest of a series of questions. Answers to earlier ones are dropped, however late they come. */
export class Query<T> {
  error?: string;
  busy = false;
  private asked?: { readonly key: string; readonly version?: number };

  /** `onSettled` is called when an answer or an error has come. `memo` is the last answer to any question. */
  constructor(
    private readonly onSettled: () => void,
    public memo?: Memo<T>,
  ) {
    this.asked = memo && { key: memo.key };
  }

  /** The answer, if it is there. A new `version` asks again, and the old answer stands meanwhile. */
  get(question: unknown, load: () => Promise<T>, version?: number): T | undefined {
    const key = JSON.stringify(question);
    if (key !== this.asked?.key || (version !== undefined && version !== this.asked.version)) {
      const asked = (this.asked = { key, version });
      const settle = (outcome: { memo: Memo<T> } | { error: string }): void => {
        if (asked !== this.asked) return;
        Object.assign(this, outcome, { busy: false });
        this.onSettled();
      };
      this.busy = true;
      this.error = undefined;
      load().then(
        (value) => settle({ memo: { key, value } }),
        (error: unknown) => settle({ error: messageOf(error) }),
      );
    }
    return this.memo?.key === key ? this.memo.value : undefined;
  }

  /** Drops the question, so that the next `get` asks it anew. */
  reset(): void {
    this.asked = this.error = undefined;
    this.busy = false;
  }
}
