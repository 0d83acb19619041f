/** Passes on what the ranks print, which `msrun` sends to a file for each. */
import fs from 'node:fs';
import path from 'node:path';
import { withFile } from '../run/array-file';

const POLL_MS = 100;

export class RankLogs {
  private readonly logs;
  private readonly timer = setInterval(() => this.flush(), POLL_MS);

  constructor(
    folder: string,
    ranks: number,
    private readonly output: (text: string) => void,
  ) {
    this.logs = Array.from({ length: ranks }, (_, rank) => ({
      file: path.join(folder, `worker_${rank}.log`),
      position: 0,
      decoder: new TextDecoder(),
    }));
  }

  flush(): void {
    for (const log of this.logs.filter(({ file }) => fs.existsSync(file))) {
      const bytes = withFile(log.file, (read) => read(log.position, Infinity));
      log.position += bytes.length;
      if (bytes.length > 0) this.output(log.decoder.decode(bytes, { stream: true }));
    }
  }

  close(): void {
    clearInterval(this.timer);
    this.flush();
  }
}
