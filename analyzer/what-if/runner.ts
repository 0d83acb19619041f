/** The user's Python, which runs single operators of the real framework. `recorder/rerun.py` is the other end. */
import { spawn, type ChildProcessByStdio } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import type { Socket } from 'node:net';
import os from 'node:os';
import path from 'node:path';
import readline from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { causeOf, UserError } from '../common/errors';
import { recorderFile } from '../record/python';
import type { Literal, TensorType } from '../run/graph';
import { chunks, type LazyArray } from '../tensor/arrays/array';
import { encode } from '../tensor/blocks';
import type { DenseTensor, StoredTensor } from '../tensor';

/** An empty operand is one that the dump lacks. The framework's runner may know it from the results' types. */
export type Operand =
  { readonly tensor: DenseTensor } | { readonly literal: Literal; readonly float: boolean } | Record<string, never>;

/** An expression that the framework can differentiate. */
export type Term =
  | { readonly variable: number }
  | { readonly tensor: DenseTensor }
  | { readonly literal: Literal }
  | { readonly function: string; readonly positional: readonly Term[]; readonly keywords?: Record<string, Term> };

interface Requests {
  /** Gives the results, and then the overwritten operands. */
  run: {
    name: string;
    attributes: Readonly<Record<string, Literal>>;
    operands: readonly Operand[];
    results: readonly TensorType[];
    overwrites: readonly number[];
    /** The results that the run recorded, from which a dropout takes its mask. */
    outputs: readonly (DenseTensor | null)[];
  };
  /** Gives the gradient of each variable. */
  pullBack: { term: Term; variables: readonly DenseTensor[]; gradient: DenseTensor };
  load: { file: string };
}

/** One request failed, and the next may succeed. The message is a clause. */
export class Refusal extends Error {}

/** Tensors lose the recorded value that they may carry. */
function toJson(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const raw = this[key];
  if (raw instanceof Uint8Array) return Buffer.from(raw).toString('base64');
  if (typeof value === 'number' && !Number.isFinite(value)) return { $float: String(value) };
  return key === 'recorded' ? undefined : value;
}

interface Connection {
  readonly child: ChildProcessByStdio<Writable, Readable, null>;
  readonly lines: AsyncIterator<string, undefined>;
}

async function reply(lines: Connection['lines']): Promise<{ result?: unknown; error?: string } | undefined> {
  const { value } = await lines.next();
  if (value === undefined) return undefined;
  // A wrapper script or a site hook may print before the runner takes over the output.
  return /^\{"(result|error)"/.test(value) ? (JSON.parse(value) as object) : reply(lines);
}

/** An idle Python must not keep this process from ending. */
function keepAlive(connection: Connection, isBusy: boolean): Connection {
  const { child } = connection;
  for (const handle of [child, child.stdin as Socket, child.stdout as Socket]) handle[isBusy ? 'ref' : 'unref']();
  return connection;
}

/** Starts Python on first use, and again after a crash. Python ends and removes the files when this process does. */
export class Runner {
  private readonly folder = path.join(os.tmpdir(), `graphstep-what-if-${randomUUID()}`);
  private connection?: Connection;

  constructor(
    private readonly python: string,
    private readonly framework: string,
  ) {}

  /** Throws a UserError if the interpreter or the framework is absent. */
  async start(): Promise<Connection> {
    if (this.connection) return this.connection;
    fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const program = path.basename(this.python) === this.python ? this.python : path.resolve(this.python);
    const child = spawn(program, ['-B', recorderFile('rerun.py'), this.framework, this.folder], {
      cwd: this.folder,
      // With the first, MindSpore would dump the reruns over the run's own files. So would the recorder. The last is for the adapter alone.
      env: {
        ...process.env,
        MINDSPORE_DUMP_CONFIG: undefined,
        GRAPHSTEP_RECORDER: undefined,
        ELECTRON_RUN_AS_NODE: undefined,
      },
      // Ctrl-C in a terminal cancels a command, and must not reach Python.
      detached: process.platform !== 'win32',
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    let failure = 'it ended without a word';
    child.on('error', (error) => (failure = causeOf(error)));
    child.stdin.on('error', () => undefined);
    const connection = { child, lines: readline.createInterface({ input: child.stdout })[Symbol.asyncIterator]() };
    const greeting = await reply(connection.lines);
    if (greeting?.result !== undefined) return (this.connection = keepAlive(connection, false));
    child.kill();
    fs.rmSync(this.folder, { recursive: true, force: true });
    throw new UserError(
      `What-if needs a Python that has ${this.framework}, and "${this.python}" failed: ${greeting?.error ?? failure}. ` +
        'Name one as "python" in the launch configuration, or with --python.',
    );
  }

  /** One at a time. */
  async ask<Kind extends keyof Requests>(kind: Kind, request: Requests[Kind]) {
    const connection = await this.start();
    connection.child.stdin.write(`${JSON.stringify({ kind, ...request }, toJson)}\n`);
    const answer = await reply(keepAlive(connection, true).lines);
    keepAlive(connection, false);
    if (!answer) this.connection = undefined;
    if (answer?.result === undefined) throw new Refusal(answer?.error ?? `it crashed ${this.framework}`);
    return answer.result as Kind extends 'load' ? StoredTensor : StoredTensor[];
  }

  /** Keeps an array beside the framework's results. */
  async store(array: LazyArray): Promise<StoredTensor> {
    const { dtype, shape } = array;
    const file = path.join(this.folder, randomUUID());
    async function* content(): AsyncGenerator<Uint8Array> {
      for await (const { block } of chunks(array)) yield encode(block, dtype);
    }
    await fs.promises.writeFile(file, content());
    return { kind: 'stored', dtype, shape, file, offset: 0 };
  }

  /** Deletes every tensor made so far. */
  empty(): void {
    const names = fs.existsSync(this.folder) ? fs.readdirSync(this.folder) : [];
    for (const name of names) fs.rmSync(path.join(this.folder, name), { recursive: true, force: true });
  }

  close(): void {
    this.connection?.child.stdin.end();
    this.connection = undefined;
    this.empty();
  }
}
