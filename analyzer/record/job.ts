/** Starts a job's command, listens to its processes on a private socket, and sees it to its end. */
import { spawn, type ChildProcess, type StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import type { Writable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { causeOf, UserError } from '../common/errors';
import { commandOf, environmentOf, logsOf, settingsOf } from './command';
import { Gate } from './gate';
import { Guard } from './guard';
import { resolveIn, type RecordOptions } from './options';
import type { Orders } from './orders';
import { Processes, type ProcessListener } from './processes';
import { RankLogs } from './rank-logs';

export interface JobHost {
  /** The script's standard streams. What it writes to a `pipe` goes to `output`, as does what ranks print. */
  readonly stdio: StdioOptions;
  output(stream: 'stdout' | 'stderr', text: string): void;
  /** A line for the user. */
  notice(text: string): void;
}

/** A socket's path has about 100 bytes at most, and a framework may refuse other characters. */
const PLAIN_PATH = /^[\w/-]{1,60}$/;
/** Where processes write until they know whether they are recorded. `claim.py` has the same name. */
const PENDING = '.pending';
const KEPT_STDERR = 256 << 10;
/** How long to wait for output that a process outside the script's group holds open. */
const DRAIN_MS = 2000;
/** How long a Python process that a command left in the background may take to make itself known. */
const START_MS = 1000;
const POLL_MS = 50;

const OUTLIVED = 'The command has ended, and Python processes that it started still run. The recording goes on.';
const LOST = 'The command ended with exit code 0, but the process that trained failed or was killed.';

export class Job {
  readonly gate: Gate;
  /** Resolves once the script is running, and rejects with a `UserError` if it cannot be started. */
  readonly started: Promise<void>;
  /** The exit code as a shell gives it, once no process is left and all reports have been heard. */
  readonly exited: Promise<number>;
  /** The end of what the script wrote to its standard error, if that is a pipe. */
  stderrTail = '';
  private readonly child: ChildProcess;
  private readonly guard: Guard;
  private readonly processes: Processes;
  private readonly rankLogs?: RankLogs;
  private readonly server = net.createServer((socket) => this.processes.listen(socket));
  private ending?: 'signalled' | 'killed';

  constructor(
    folder: string,
    private readonly options: RecordOptions,
    private readonly host: JobHost,
    listener: ProcessListener,
  ) {
    const scratch = fs.mkdtempSync(path.join(PLAIN_PATH.test(os.tmpdir()) ? os.tmpdir() : '/tmp', 'graphstep-'));
    const socket = path.join(scratch, 'socket');
    const env = environmentOf(folder, options, { socket, ...settingsOf(folder, scratch, options) });
    this.gate = new Gate(options.ranks ?? 1);
    this.guard = new Guard([scratch, path.join(folder, PENDING)]);
    this.processes = new Processes(this.gate, this.guard, {
      ...listener,
      hear: (report, isTrainer) => {
        this.rankLogs?.flush();
        listener.hear(report, isTrainer);
      },
    });
    this.server.listen(socket);
    const [program = '', ...args] = commandOf(folder, options);
    this.child = spawn(program, args, { cwd: resolveIn(options, '.'), env, stdio: host.stdio, detached: true });
    if (this.child.pid !== undefined) this.guard.watch(this.child.pid);
    for (const stream of ['stdout', 'stderr'] as const) {
      this.child[stream]?.setEncoding('utf8').on('data', (text: string) => host.output(stream, text));
    }
    // The script may close its input, or end without having read it.
    this.child.stdin?.on('error', () => undefined);
    this.child.stderr?.on('data', (text: string) => (this.stderrTail = (this.stderrTail + text).slice(-KEPT_STDERR)));
    if (options.ranks)
      this.rankLogs = new RankLogs(logsOf(folder), options.ranks, (text) => host.output('stdout', text));
    this.exited = this.waitForExit();
    this.started = once(this.child, 'spawn').then(
      () => undefined,
      (error: unknown) => {
        const cause = (error as NodeJS.ErrnoException).code === 'EACCES' ? 'it is not a program' : causeOf(error);
        const hint = options.command ? '' : ' Choose an interpreter with the option "python".';
        throw new UserError(`Cannot start ${program}: ${cause}.${hint}`);
      },
    );
  }

  get orders(): Orders {
    return this.processes.orders;
  }

  get input(): Writable | undefined {
    return this.child.stdin ?? undefined;
  }

  /** Passes a signal to the command and to the trainers, since a shell passes none on. */
  signal(signal: NodeJS.Signals): void {
    this.ending ??= 'signalled';
    this.child.kill(signal);
    for (const id of this.processes.runningTrainers().filter((one) => one !== this.child.pid)) {
      try {
        process.kill(id, signal);
      } catch {
        // It has just ended.
      }
    }
  }

  async kill(): Promise<void> {
    this.ending = 'killed';
    await this.guard.fire();
    await this.exited;
  }

  private async waitForExit(): Promise<number> {
    const drained = new Promise((resolve) => this.child.once('close', resolve));
    const code = await new Promise<number>((resolve) => {
      this.child.once('error', () => resolve(127));
      this.child.once('exit', (code, signal) => resolve(code ?? 128 + os.constants.signals[signal ?? 'SIGKILL']));
    });
    if (code === 0 || this.ending === 'signalled') await this.waitForTheRest();
    await this.guard.fire();
    const heard = new Promise((resolve) => this.server.close(resolve));
    await Promise.race([Promise.all([drained, heard]), setTimeout(DRAIN_MS, undefined, { ref: false })]);
    this.processes.disconnect();
    for (const stream of this.child.stdio) stream?.destroy();
    this.rankLogs?.close();
    if (code !== 0 || this.ending || !this.processes.hasLostTrainer(this.child.pid)) return code;
    this.host.notice(LOST);
    return 1;
  }

  /** `msrun` returns at once unless it is told to join its workers, and a shell script may end in `&`. */
  private async waitForTheRest(): Promise<void> {
    const { processes } = this;
    const mayStartMore = this.options.command !== undefined && !this.ending;
    const since = Date.now();
    for (let isTold = false; this.ending !== 'killed'; await setTimeout(POLL_MS)) {
      const isEarly = Date.now() - since < START_MS;
      if (!processes.isBusy(mayStartMore) && !(mayStartMore && isEarly && !processes.hasTrainer)) return;
      if (!isEarly && !isTold && !this.ending) this.host.notice(OUTLIVED);
      isTold = !isEarly;
    }
  }
}
