/** The script's processes, and the private socket on which `recorder/record.py` reports from inside them. */
import { spawn, type ChildProcess, type StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import readline from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { causeOf, UserError } from '../common/errors';
import type { Batch } from '../open';
import { FRAMEWORKS } from './frameworks';
import { Gate } from './gate';
import { Guard } from './guard';
import { resolveIn, type RecordOptions } from './options';
import { recorderFile } from './python';
import { RankLogs } from './rank-logs';

export type Report =
  | { event: 'started'; group: number; python: string; isRank: boolean }
  | { event: 'imported'; module: string }
  | { event: 'compiling'; name: string; version: string; device: string; mode: string }
  | { event: 'source'; file: string; text: string; isUtf8: boolean }
  | { event: 'step'; step: number }
  | ({ event: 'batch' } & Batch)
  | { event: 'eager'; place: string }
  | { event: 'weights'; broken: string[] }
  | { event: 'finished'; steps: number }
  | { event: 'warning'; kind: string; subject?: string }
  | { event: 'failed'; text: string };

export interface JobHost {
  /** The script's standard streams. What it writes to a `pipe` goes to `output`, as does what ranks print. */
  readonly stdio: StdioOptions;
  output(stream: 'stdout' | 'stderr', text: string): void;
}

/** A socket's path has about 100 bytes at most, and a framework may refuse other characters. */
const PLAIN_PATH = /^[\w/-]{1,60}$/;
const KEPT_STDERR = 256 << 10;
/** How long to wait for output that a process outside the script's group holds open. */
const DRAIN_MS = 2000;

function environmentOf(folder: string, options: RecordOptions, settings: object): NodeJS.ProcessEnv {
  const variables = {
    ...process.env,
    // The editor sets this for the adapter alone.
    ELECTRON_RUN_AS_NODE: null,
    PYTHONUNBUFFERED: '1',
    ...options.env,
    ...Object.fromEntries(FRAMEWORKS.flatMap((one) => Object.entries(one.environment(folder, options)))),
    GRAPHSTEP_RECORDER: JSON.stringify(settings),
  };
  return Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, value ?? undefined]));
}

const logsOf = (folder: string): string => path.join(folder, 'logs');

function commandOf(folder: string, options: RecordOptions): string[] {
  const launcher = options.ranks
    ? [recorderFile('record_ranks.py'), String(options.ranks), logsOf(folder)]
    : [recorderFile('record.py')];
  return [...launcher, options.program, ...(options.args ?? [])];
}

/** Undefined for half a report, which a process that is killed can leave. */
function reportIn(line: string): Report | undefined {
  try {
    return JSON.parse(line) as Report;
  } catch {
    return undefined;
  }
}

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
  private readonly rankLogs?: RankLogs;
  private readonly server = net.createServer((socket) => this.listen(socket));
  private readonly sockets = new Set<net.Socket>();

  constructor(
    folder: string,
    options: RecordOptions,
    host: JobHost,
    private readonly onReport: (report: Report) => void,
  ) {
    const { python = 'python' } = options;
    const scratch = fs.mkdtempSync(path.join(PLAIN_PATH.test(os.tmpdir()) ? os.tmpdir() : '/tmp', 'graphstep-'));
    const socket = path.join(scratch, 'socket');
    const frameworks = FRAMEWORKS.map((one) => [one.module, one.prepare(folder, scratch, options)] as const);
    const env = environmentOf(folder, options, { socket, ...Object.fromEntries(frameworks) });
    this.gate = new Gate(options.ranks ?? 1);
    this.guard = new Guard(scratch);
    this.server.listen(socket);
    const cwd = resolveIn(options, '.');
    this.child = spawn(python, commandOf(folder, options), { cwd, env, stdio: host.stdio, detached: true });
    if (this.child.pid !== undefined) this.guard.watch(this.child.pid);
    for (const stream of ['stdout', 'stderr'] as const) {
      this.child[stream]?.setEncoding('utf8').on('data', (text: string) => host.output(stream, text));
    }
    this.child.stderr?.on('data', (text: string) => (this.stderrTail = (this.stderrTail + text).slice(-KEPT_STDERR)));
    if (options.ranks)
      this.rankLogs = new RankLogs(logsOf(folder), options.ranks, (text) => host.output('stdout', text));
    this.exited = this.waitForExit();
    this.started = once(this.child, 'spawn').then(
      () => undefined,
      (error: unknown) => {
        const cause = (error as NodeJS.ErrnoException).code === 'EACCES' ? 'it is not a program' : causeOf(error);
        throw new UserError(`Cannot start ${python}: ${cause}. Choose an interpreter with the option "python".`);
      },
    );
  }

  /** Does what Ctrl+C would do in the script's own terminal. */
  interrupt(): void {
    this.child.kill('SIGINT');
  }

  async kill(): Promise<void> {
    await this.guard.fire();
    await this.exited;
  }

  private async waitForExit(): Promise<number> {
    const drained = new Promise((resolve) => this.child.once('close', resolve));
    const code = await new Promise<number>((resolve) => {
      this.child.once('error', () => resolve(127));
      this.child.once('exit', (code, signal) => resolve(code ?? 128 + os.constants.signals[signal ?? 'SIGKILL']));
    });
    await this.guard.fire();
    const heard = new Promise((resolve) => this.server.close(resolve));
    await Promise.race([Promise.all([drained, heard]), setTimeout(DRAIN_MS, undefined, { ref: false })]);
    for (const stream of [...this.sockets, this.child.stdout, this.child.stderr]) stream?.destroy();
    this.rankLogs?.close();
    return code;
  }

  private listen(socket: net.Socket): void {
    const rank = { release: () => void socket.write('\n') };
    const lines = readline.createInterface({ input: socket });
    this.sockets.add(socket);
    // A process that dies breaks its connection, and its exit code tells of that.
    for (const source of [socket, lines]) source.on('error', () => undefined);
    lines.on('line', (line) => {
      const report = reportIn(line);
      if (!report) return;
      this.rankLogs?.flush();
      this.onReport(report);
      if (report.event === 'step') this.gate.arrive(rank, report.step);
      if (report.event !== 'started') return;
      this.guard.watch(report.group);
      if (report.isRank) socket.once('close', () => this.gate.leave(rank));
    });
  }
}
