/** The Python processes of a job, each known by its connection. Those that are recorded are the trainers. */
import type net from 'node:net';
import readline from 'node:readline';
import type { Gate, HeldRank } from './gate';
import type { Guard } from './guard';
import { reportIn, type Report } from './reports';

interface Member extends HeldRank {
  readonly socket: net.Socket;
  id?: number;
  isRank?: boolean;
  ending?: 'ended' | 'failed';
}

export class Processes {
  private readonly running = new Set<Member>();
  private readonly trainers: Member[] = [];

  constructor(
    private readonly gate: Gate,
    private readonly guard: Guard,
    private readonly onReport: (report: Report, isTrainer: boolean) => void,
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
    const member: Member = { socket, release: () => void socket.write('\n') };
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
      if (!report) return;
      this.onReport(report, this.trainers.includes(member));
      this.hear(member, report);
    });
  }

  private hear(member: Member, report: Report): void {
    switch (report.event) {
      case 'started':
        if (report.role) this.guard.watch(report.group);
        return this.setRank(member, report.role === 'rank');
      case 'joined':
        member.id = report.process;
        this.trainers.push(member);
        this.guard.watch(report.group);
        return this.setRank(member, true);
      case 'unrecorded':
        return this.setRank(member, false);
      case 'step':
        return this.gate.arrive(member, report.step);
      case 'failed':
      case 'ended':
        member.ending ??= report.event;
    }
  }

  private setRank(member: Member, isRank: boolean): void {
    if (isRank && !member.isRank) this.gate.enrol();
    if (!isRank && member.isRank) this.gate.leave(member);
    member.isRank = isRank;
  }
}
