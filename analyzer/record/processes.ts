/** The Python processes of a job, each known by its connection. Those that are recorded are the trainers. */
import fs from 'node:fs';
import type net from 'node:net';
import readline from 'node:readline';
import type { Gate, HeldRank } from './gate';
import type { Guard } from './guard';
import { DISMISSAL, Orders } from './orders';
import { reportIn, type Report } from './reports';

interface Member extends HeldRank {
  readonly socket: net.Socket;
  id?: number;
  program?: string;
  /** Each link through which it dumps, with where that led before it was recorded. */
  links?: Record<string, string>;
  isDismissed?: boolean;
  isRank?: boolean;
  ending?: 'ended' | 'failed';
}

export interface ProcessListener {
  hear(report: Report, isTrainer: boolean): void;
  /** Whether the recorded process has shown itself to be a trainer, and not just the launcher of one. */
  hasTrained(): boolean;
  /** Clears the recording for another process. */
  beginAnew(launcher: string): Promise<void>;
}

export class Processes {
  readonly orders = new Orders((line) => {
    for (const trainer of this.trainers) if (this.running.has(trainer)) trainer.socket.write(line);
  });
  private readonly running = new Set<Member>();
  private readonly trainers: Member[] = [];

  constructor(
    private readonly gate: Gate,
    private readonly guard: Guard,
    private readonly listener: ProcessListener,
  ) {}

  get hasTrainer(): boolean {
    return this.trainers.length > 0;
  }

  /** Whether a rank still runs or, with `orAnyOther`, any process that may yet become one. */
  isBusy(orAnyOther: boolean): boolean {
    return [...this.running].some(({ isRank }) => isRank || orAnyOther);
  }

  /** A launcher may exit with 0 whatever became of its trainer. The process `own` has an exit code to tell. */
  hasLostTrainer(own?: number): boolean {
    return this.trainers.some(({ id, ending }) => id !== own && ending !== 'ended');
  }

  runningTrainers(): number[] {
    return this.trainers.flatMap((one) => (this.running.has(one) ? (one.id ?? []) : []));
  }

  disconnect(): void {
    for (const { socket } of this.running) socket.destroy();
  }

  listen(socket: net.Socket): void {
    const member: Member = { socket, release: () => void socket.write(this.orders.line(true)) };
    const lines = readline.createInterface({ input: socket });
    this.running.add(member);
    // A process that dies breaks its connection, and its exit code tells of that.
    for (const source of [socket, lines]) source.on('error', () => undefined);
    socket.once('close', () => {
      this.running.delete(member);
      this.setRank(member, false);
    });
    lines.on('line', (line) => {
      const report = reportIn(line);
      if (!report || member.isDismissed) return;
      this.listener.hear(report, this.trainers.includes(member));
      this.hear(member, report);
    });
  }

  private hear(member: Member, report: Report): void {
    switch (report.event) {
      case 'started':
        if (report.role) this.guard.watch(report.group);
        return this.setRank(member, report.role === 'rank');
      case 'joined':
        Object.assign(member, { id: report.process, program: report.program, links: report.links });
        this.trainers.push(member);
        this.guard.watch(report.group);
        return this.setRank(member, true);
      case 'unrecorded':
        return this.setRank(member, false);
      case 'contesting':
        return void this.settle(report.ancestors).then((wins) =>
          member.socket.write(wins ? this.orders.line() : DISMISSAL),
        );
      case 'asking':
        return void this.orders.answer(report.step).then((line) => member.socket.write(line));
      case 'step':
        this.orders.kept = report.kept;
        return this.gate.arrive(member, report.step);
      case 'failed':
      case 'ended':
        member.ending ??= report.event;
    }
  }

  /** Whether a process takes the recording over, as it does from a launcher of its own. */
  private async settle(ancestors: readonly number[]): Promise<boolean> {
    const [launcher, another] = this.trainers;
    if (!launcher || another || !ancestors.includes(launcher.id ?? 0) || this.listener.hasTrained()) return false;
    this.trainers.length = 0;
    launcher.isDismissed = true;
    launcher.socket.write(DISMISSAL);
    this.setRank(launcher, false);
    // It may be inside a compiled call, and read its dismissal only after that.
    for (const [link, pending] of Object.entries(launcher.links ?? {})) {
      fs.symlinkSync(pending, `${link}.away`);
      fs.renameSync(`${link}.away`, link);
    }
    await this.listener.beginAnew(launcher.program ?? '');
    return true;
  }

  private setRank(member: Member, isRank: boolean): void {
    if (isRank && !member.isRank) this.gate.enrol();
    if (!isRank && member.isRank) this.gate.leave(member);
    member.isRank = isRank;
  }
}
