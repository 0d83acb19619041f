import { spawn } from 'node:child_process';
import { once } from 'node:events';

const SCRIPT = 'while read -r group; do groups="$groups -$group"; done; kill -s KILL -- $groups; rm -rf -- "$@"';

/**
 * Ends process groups and removes scratch folders, when told to or when this process dies in any way. It is a process
 * of its own that waits for its input to close, because a killed process runs no handler, and a script that is busy
 * inside the framework runs none either.
 */
export class Guard {
  private readonly shell;
  private readonly closed;
  private readonly groups = new Set<number>();

  constructor(scratch: readonly string[]) {
    const args = ['-c', SCRIPT, 'graphstep-guard', ...scratch];
    this.shell = spawn('/bin/sh', args, { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
    this.closed = once(this.shell, 'close');
    // A rank may report itself just after the guard was told to fire. It ends when it finds the socket closed.
    this.shell.stdin.on('error', () => undefined);
  }

  watch(group: number): void {
    // To `kill`, the groups 0 and 1 mean its own group and every process.
    if (!Number.isInteger(group) || group <= 1 || this.groups.has(group)) return;
    this.groups.add(group);
    this.shell.stdin.write(`${group}\n`);
  }

  async fire(): Promise<void> {
    this.shell.stdin.end();
    await this.closed;
  }
}
