/** The user's breakpoints, as the protocol sets them and as rules that stop the replay. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import { UserError } from '../analyzer/common/errors';
import type { Position } from '../analyzer/replay/position';
import type { NumberedRule, ReplayHost } from '../analyzer/replay/replay';
import { explanationOf } from '../analyzer/replay/rules/alerts';
import { Breakpoint } from '../analyzer/replay/rules/breakpoint';
import { LineTrigger } from '../analyzer/replay/rules/line-trigger';
import type { Finding, StopRule } from '../analyzer/replay/rules/stop-rule';
import { memoised } from '../analyzer/common/collections';
import type { Program } from '../analyzer/source/program';
import type { Client } from './client';
import { placeLabel } from './labels';
import type { Target } from './target';

const FILE_GROUP = 'file ';

interface Bound {
  readonly rule: StopRule;
  /** The line that a breakpoint moved to. */
  readonly line?: number;
}

/** Makes the rule for a request. Throws a UserError if it could never stop. */
export type Binder<Request> = (program: Program, request: Request) => Bound;

/** A breakpoint or a checkbox as it was asked for. */
export interface Requested {
  readonly file?: string;
  readonly line?: number;
  readonly filterId?: string;
  readonly condition?: string;
  readonly isBound: boolean;
}

interface Entry {
  readonly request: Pick<Requested, 'filterId' | 'condition'>;
  readonly id: number;
  readonly key: string;
  readonly line?: number;
  /** What the user typed to be tested, if anything. */
  readonly typed?: string;
  readonly bind: (program: Program) => Bound;
  status: DebugProtocol.Breakpoint;
  rule?: NumberedRule;
}

export class Breakpoints implements ReplayHost {
  /** Is given all of them whenever one has been set, removed or bound anew. */
  onChange?: (all: readonly Requested[]) => void;
  /** The protocol replaces breakpoints a group at a time: those of one file, or all of another kind. */
  private readonly groups = new Map<string, Entry[]>();
  private active: readonly NumberedRule[] = [];
  /** The text in which each file's breakpoints were set. */
  private readonly texts = new Map<string, readonly string[] | undefined>();
  private lastId = 0;

  constructor(
    private readonly client: Client,
    private readonly target: Target,
  ) {}

  /** The same array until the rules change. */
  rules(): readonly NumberedRule[] {
    return this.active;
  }

  /** A sentence for each watchpoint that is set and cannot be tested. */
  refusals(): string[] {
    const refused = [...this.groups.values()].flat().filter(({ typed, rule }) => typed && !rule);
    return refused.map(({ typed, status }) => `${typed} was not tested. ${status.message}`);
  }

  /** A watchpoint's hit goes to the console too, where it outlasts the stop. */
  found({ message, hit }: Finding, position: Position): void {
    const place = position.moment.visit?.location;
    if (message) this.client.print(message.kind === 'log' ? 'stdout' : 'stderr', message.text, place);
    const { run } = this.target.program;
    if (hit?.tested) this.client.print('console', `${hit.tested} (${placeLabel(run, position)})`, place);
    const explanation = explanationOf(hit?.alerts ?? []);
    if (!explanation) return;
    const heading = `${explanation.title} (${placeLabel(run, position)})`;
    // VS Code draws no exception widget in a graph's listing, but it does show important output as a notification.
    const category = !place && this.client.isEditor ? 'important' : 'console';
    this.client.print(category, `${heading}\n${explanation.text}`, place);
  }

  /** Replaces a file's breakpoints. Each stays with its statement as the file is edited. */
  set(file: string, requests: readonly DebugProtocol.SourceBreakpoint[]): DebugProtocol.Breakpoint[] {
    const group = FILE_GROUP + file;
    const text = this.target.texts.linesOf(file);
    // In another text, the same request means another statement.
    if (this.texts.get(file) !== text) this.groups.delete(group);
    this.texts.set(file, text);
    const lineOf = memoised((request: DebugProtocol.SourceBreakpoint) => this.follower(file, request.line));
    return this.replace(group, requests, (program, request) => {
      const trigger = new LineTrigger(program, file, lineOf(request)(program));
      return { rule: new Breakpoint(program, trigger, request), line: this.client.line(trigger.line) };
    });
  }

  /** Replaces a group. A breakpoint that is asked for again keeps its number, and what it has reported. */
  replace<Request extends object>(
    group: string,
    requests: readonly (Request & { line?: number; name?: string; condition?: string })[],
    binder: Binder<Request>,
  ): DebugProtocol.Breakpoint[] {
    const previous = new Map(this.groups.get(group)?.map((entry) => [entry.key, entry]));
    const entries = requests.map((request): Entry => {
      const key = JSON.stringify(request);
      const entry = {
        id: ++this.lastId,
        key,
        request,
        line: request.line,
        typed: [request.name, request.condition].filter(Boolean).join(' if '),
        bind: (program: Program) => binder(program, request),
      };
      const known = previous.get(key);
      previous.delete(key);
      if (known) return known;
      const bound = this.bind(entry);
      // The editor shows a refusal only as a grey dot, with its cause in a tooltip.
      const { reason, message } = bound.status;
      if (entry.typed && reason === 'failed')
        this.client.print('important', `${entry.typed} is not tested. ${message}`);
      return { ...entry, ...bound };
    });
    this.groups.set(group, entries);
    this.collectRules();
    return entries.map((entry) => entry.status);
  }

  /** Binds every breakpoint to the program that is open now, and tells the client of those that changed. */
  rebind(): void {
    for (const entry of [...this.groups.values()].flat()) {
      const before = JSON.stringify(entry.status);
      Object.assign(entry, { rule: undefined }, this.bind({ ...entry, line: entry.status.line }));
      if (JSON.stringify(entry.status) === before) continue;
      this.client.emit('breakpoint', { reason: 'changed', breakpoint: entry.status });
    }
    this.collectRules();
  }

  /** Gives the line at which a breakpoint stands now. A new launch takes it up where it last stood. */
  private follower(file: string, requested: number): (program: Program) => number {
    let line = this.client.ourLine(requested);
    let mark: { launch: unknown; now: () => number | undefined } | undefined;
    return (program) => {
      const { launch } = this.target;
      const now = mark?.now();
      line = now ?? line;
      if (mark?.launch !== launch) mark = { launch, now: program.bookmark(file, line) };
      else if (now === undefined) throw new UserError('Its line has changed since the run. Record again to replay it.');
      return line;
    };
  }

  private bind({ id, line, bind }: Omit<Entry, 'status'>): Pick<Entry, 'status' | 'rule'> {
    const unbound = { id, verified: false, line };
    if (!this.target.isOpen) return { status: { ...unbound, reason: 'pending', message: 'No dump is open yet.' } };
    try {
      const bound = bind(this.target.program);
      return { rule: Object.assign(bound.rule, { id }), status: { id, verified: true, line: bound.line } };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return { status: { ...unbound, reason: 'failed', message: error.message } };
    }
  }

  /** A stop takes its reason from the first rule, so the checkboxes come after what was set on that very place. */
  private collectRules(): void {
    const rules = [...this.groups.values()].flat().flatMap((entry) => entry.rule ?? []);
    this.active = rules.sort((a, b) => Number(a.reason === 'exception') - Number(b.reason === 'exception'));
    this.onChange?.(
      [...this.groups].flatMap(([group, entries]) =>
        entries.map(({ request: { filterId, condition }, rule, line, status }) => {
          const file = group.startsWith(FILE_GROUP) ? group.slice(FILE_GROUP.length) : undefined;
          const shown = status.line ?? line;
          return { file, line: shown && this.client.ourLine(shown), filterId, condition, isBound: rule !== undefined };
        }),
      ),
    );
  }
}
