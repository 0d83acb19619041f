/** Passes on what the ranks print, which `msrun` sends to a file for each. */
import fs from 'node:fs';
import path from 'node:path';
import { withFile } from '../common/read-file';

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
      unfinished: '',
    }));
  }

  /** Holds back a line until it ends, since one `print` writes several times and another rank may come between. */
  flush(): void {
    for (const log of this.logs.filter(({ file }) => fs.existsSync(file))) {
      const bytes = withFile(log.file, (read) => read(log.position, Infinity));
      log.position += bytes.length;
      const text = log.decoder.decode(bytes, { stream: true });
      const end = Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1;
      if (end > 0) {
        this.output(log.unfinished + text.slice(0, end));
        log.unfinished = '';
      }
      log.unfinished += text.slice(end);
    }
  }

  close(): void {
    clearInterval(this.timer);
    this.flush();
    for (const { unfinished } of this.logs) if (unfinished) this.output(`${unfinished}\n`);
  }
}
