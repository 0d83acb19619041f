/** Runs one task at a time. Of those that arrive meanwhile only the last is run, so a dragged slider builds no queue. */
export class Turns {
  private next?: () => Promise<void>;
  private key?: string;
  private isBusy = false;

  constructor(private readonly onError: (error: unknown) => void) {}

  /** A task with the same `question` as the last one is skipped, unless that one failed. */
  run(question: unknown, task: () => Promise<void>): void {
    const key = JSON.stringify([question]);
    if (key === this.key) return;
    this.key = key;
    this.next = task;
    if (!this.isBusy) void this.drain();
  }

  private async drain(): Promise<void> {
    this.isBusy = true;
    for (let task = this.next; task; task = this.next) {
      this.next = undefined;
      await task().catch((error: unknown) => {
        this.key = undefined;
        this.onError(error);
      });
    }
    this.isBusy = false;
  }
}
