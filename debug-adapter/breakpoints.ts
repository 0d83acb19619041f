/** The user's breakpoints, as the protocol sets them and as rules that stop the replay. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import { UserError } from '../analyzer/errors';
import type { Position } from '../analyzer/replay/position';
import type { ReplayHost } from '../analyzer/replay/replay';
import { LineBreakpoint } from '../analyzer/replay/rules/line-breakpoint';
import type { Finding, StopRule } from '../analyzer/replay/rules/stop-rule';
import type { Client } from './client';
import type { Target } from './target';

interface Entry {
  readonly id: number;
  readonly file: string;
  readonly request: DebugProtocol.SourceBreakpoint;
  status: DebugProtocol.Breakpoint;
  rule?: StopRule;
}

export class Breakpoints implements ReplayHost {
  private readonly byFile = new Map<string, Entry[]>();
  private active: readonly StopRule[] = [];
  private lastId = 0;

  constructor(
    private readonly client: Client,
    private readonly target: Target,
  ) {}

  rules(): readonly StopRule[] {
    return this.active;
  }

  found({ message }: Finding, { moment }: Position): void {
    if (message) this.client.print(message.kind === 'log' ? 'stdout' : 'stderr', message.text, moment.visit?.location);
  }

  /** Replaces a file's breakpoints. One that is asked for again keeps its number, and what it has reported. */
  set(file: string, requests: readonly DebugProtocol.SourceBreakpoint[]): DebugProtocol.Breakpoint[] {
    const previous = new Map(this.byFile.get(file)?.map((entry) => [JSON.stringify(entry.request), entry]));
    const entries = requests.map((request) => {
      const id = ++this.lastId;
      return previous.get(JSON.stringify(request)) ?? { id, file, request, ...this.bind({ id, file, request }) };
    });
    this.byFile.set(file, entries);
    this.collectRules();
    return entries.map((entry) => entry.status);
  }

  /** Binds every breakpoint to the program that is open now, and tells the client of those that changed. */
  rebind(): void {
    for (const entry of [...this.byFile.values()].flat()) {
      const before = JSON.stringify(entry.status);
      Object.assign(entry, { rule: undefined }, this.bind(entry));
      if (JSON.stringify(entry.status) === before) continue;
      this.client.emit('breakpoint', { reason: 'changed', breakpoint: entry.status });
    }
    this.collectRules();
  }

  private bind({ id, file, request }: Pick<Entry, 'id' | 'file' | 'request'>): Pick<Entry, 'status' | 'rule'> {
    const unbound = { id, verified: false, line: request.line };
    if (!this.target.isOpen) return { status: { ...unbound, reason: 'pending', message: 'No dump is open yet.' } };
    try {
      const rule = new LineBreakpoint(this.target.program, id, {
        ...request,
        file,
        line: this.client.ourLine(request.line),
      });
      return { rule, status: { id, verified: true, line: this.client.line(rule.line) } };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return { status: { ...unbound, reason: 'failed', message: error.message } };
    }
  }

  private collectRules(): void {
    this.active = [...this.byFile.values()].flat().flatMap((entry) => entry.rule ?? []);
  }
}
