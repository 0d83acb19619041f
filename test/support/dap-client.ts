/** A small client that speaks the Debug Adapter Protocol to the built `graphstep dap`. */
import { spawn } from 'node:child_process';
import { EventEmitter } from 'node:events';
import path from 'node:path';

export const CLI = path.resolve('dist/cli.js');

/** A line number, or the fields of a DAP source breakpoint. */
export type BreakpointSpec = number | { line: number; condition?: string; hitCondition?: string; logMessage?: string };

/** A `stopped` event's body, with the call stack of its thread and the `graphstep/position` before it. */
export interface Stopped {
  reason: string;
  description: string;
  text?: string;
  threadId: number;
  hitBreakpointIds?: number[];
  frames: any[];
  frameId: number;
  line: number;
  rank: number;
  step: number;
  pass: string;
  graph: number;
  nodes: number[];
}

export class DapClient {
  readonly process;
  /** Every event so far. */
  readonly events: any[] = [];
  private readonly inbox = new EventEmitter();
  private readonly exited: Promise<never>;
  private received = Buffer.alloc(0);
  private seq = 0;

  constructor(nodeOptions: string[] = []) {
    this.process = spawn(process.execPath, [...nodeOptions, CLI, 'dap'], { stdio: ['pipe', 'pipe', 'inherit'] });
    this.process.stdout.on('data', (chunk) => this.receive(chunk));
    this.exited = new Promise((_, reject) => {
      this.process.on('close', (code) => reject(new Error(`The adapter exited with ${code}.`)));
    });
    this.exited.catch(() => {});
  }

  /** The whole response, whether or not the request succeeded. */
  send(command: string, args?: unknown): Promise<any> {
    const text = JSON.stringify({ seq: ++this.seq, type: 'request', command, arguments: args });
    this.process.stdin.write(`Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`);
    return this.next(`response ${this.seq}`);
  }

  /** The response's body. A failed request throws its message. */
  async request(command: string, args?: unknown): Promise<any> {
    const response = await this.send(command, args);
    if (!response.success) throw new Error(response.message);
    return response.body;
  }

  /** The next event of that name. */
  next(name: string): Promise<any> {
    return Promise.race([new Promise((resolve) => this.inbox.once(name, resolve)), this.exited]);
  }

  bodiesOf(event: string): any[] {
    return this.events.filter((message) => message.event === event).map((message) => message.body);
  }

  /** All that the adapter wrote to the debug console. */
  get output(): string {
    return this.bodiesOf('output')
      .map((body) => body.output)
      .join('');
  }

  async initialize(capabilities: object = {}): Promise<any> {
    const initialized = this.next('initialized');
    const body = await this.request('initialize', { adapterID: 'graphstep', pathFormat: 'path', ...capabilities });
    await initialized;
    return body;
  }

  async setBreakpoints(file: string, specs: BreakpointSpec[]): Promise<any[]> {
    const breakpoints = specs.map((spec) => (typeof spec === 'number' ? { line: spec } : spec));
    return (await this.request('setBreakpoints', { source: { path: file }, breakpoints })).breakpoints;
  }

  /** Sends a request that moves the replay, on the thread that last stopped unless told, and waits for the stop. */
  async move(command: string, args: object = {}): Promise<Stopped> {
    const threadId = this.bodiesOf('stopped').at(-1)?.threadId;
    const [{ body }] = await Promise.all([this.next('stopped'), this.request(command, { threadId, ...args })]);
    return this.inspect(body);
  }

  async inspect(stopped: any): Promise<Stopped> {
    const { stackFrames: frames } = await this.request('stackTrace', { threadId: stopped.threadId });
    const position = this.bodiesOf('graphstep/position').at(-1);
    return { ...stopped, ...position, frames, frameId: frames[0].id, line: frames[0].line };
  }

  async evaluate(expression: string, frameId?: number, context = 'watch'): Promise<string> {
    return (await this.request('evaluate', { expression, frameId, context })).result;
  }

  async variables(variablesReference: number, page: object = {}): Promise<any[]> {
    return (await this.request('variables', { variablesReference, ...page })).variables;
  }

  /** The variables of a frame's scope, by name. */
  async scope(frameId: number, name: string): Promise<Record<string, any>> {
    const { scopes } = await this.request('scopes', { frameId });
    const variables = await this.variables(scopes.find((scope: any) => scope.name === name).variablesReference);
    return Object.fromEntries(variables.map((variable) => [variable.name, variable]));
  }

  /** Disconnects, and waits for the process to end. */
  async close(): Promise<void> {
    if (this.process.exitCode === null) await this.request('disconnect');
    await this.exited.catch(() => {});
  }

  private receive(chunk: Buffer): void {
    this.received = Buffer.concat([this.received, chunk]);
    for (let end; (end = this.received.indexOf('\r\n\r\n')) >= 0;) {
      const stop = end + 4 + Number(/\d+/.exec(this.received.toString('ascii', 0, end))![0]);
      if (this.received.length < stop) return;
      const message = JSON.parse(this.received.toString('utf8', end + 4, stop));
      this.received = this.received.subarray(stop);
      if (message.type === 'event') this.events.push(message);
      this.inbox.emit(message.type === 'event' ? message.event : `response ${message.request_seq}`, message);
    }
  }
}
