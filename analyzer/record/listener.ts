/** TensorFlow's EventListener service, which receives what a script sends to a `grpc://` debug URL. */
import net from 'node:net';
import { promisify } from 'node:util';
import * as grpc from '@grpc/grpc-js';
import { causeOf, UserError } from '../common/errors';
import { EMPTY_REPLY, IncomingRun, type KnownGraphs } from '../open';
import { Disk } from './disk';
import { RecordingFolder } from './folder';

export interface ListenOptions {
  readonly host: string;
  /** 0 takes any free port. */
  readonly port: number;
  readonly out?: string;
  readonly minFreeMb?: number;
}

/** Tensors and graphs come in pieces of 4 MB. Only tracebacks and sources come whole. */
const LONGEST_MESSAGE = 64 << 20;

const asBytes = (bytes: Buffer): Buffer => bytes;

const method = (name: string, isStream: boolean): grpc.MethodDefinition<Buffer, Buffer> => ({
  path: `/tensorflow.EventListener/${name}`,
  requestStream: isStream,
  responseStream: isStream,
  requestSerialize: asBytes,
  requestDeserialize: asBytes,
  responseSerialize: asBytes,
  responseDeserialize: asBytes,
});

const SERVICE = {
  events: method('SendEvents', true),
  tracebacks: method('SendTracebacks', false),
  sources: method('SendSourceFiles', false),
};

const acknowledge: grpc.handleUnaryCall<Buffer, Buffer> = (_call, answer) => answer(null, EMPTY_REPLY);

const addressOf = (host: string, port: number): string => `${net.isIPv6(host) ? `[${host}]` : host}:${port}`;

export class Listener {
  steps = 0;
  private readonly disk: Disk;
  private readonly incoming = new Set<IncomingRun>();
  private readonly graphs: KnownGraphs = new Map();

  /** Throws a `UserError` if the folder or the port cannot be had. `notice` is told of each run that comes. */
  static async start({ host, port, out, minFreeMb }: ListenOptions, notice: (text: string) => void): Promise<Listener> {
    // The script is not known, and may be on another machine.
    const folder = new RecordingFolder({}, out);
    // The library would print a failure to bind as well as report it.
    grpc.setLogVerbosity(grpc.logVerbosity.NONE);
    const server = new grpc.Server({ 'grpc.max_receive_message_length': LONGEST_MESSAGE });
    const address = addressOf(host, port);
    try {
      const bound = await promisify(server.bindAsync.bind(server))(address, grpc.ServerCredentials.createInsecure());
      return new Listener(folder, `grpc://${addressOf(host, bound)}`, server, notice, minFreeMb);
    } catch (error) {
      folder.discard();
      const cause = /EADDRINUSE/.test(String(error))
        ? 'the port is in use. Choose another with --port'
        : causeOf(error);
      throw new UserError(`Cannot listen on ${address}: ${cause}.`);
    }
  }

  private constructor(
    readonly folder: RecordingFolder,
    readonly url: string,
    private readonly server: grpc.Server,
    private readonly notice: (text: string) => void,
    minFreeMb?: number,
  ) {
    this.disk = new Disk(folder.path, minFreeMb);
    const events: grpc.handleBidiStreamingCall<Buffer, Buffer> = (call) => this.receive(call);
    server.addService(SERVICE, { events, tracebacks: acknowledge, sources: acknowledge });
  }

  /** Drops the runs that are not whole, and tells whoever follows the recording that it is over. */
  close(): void {
    this.server.forceShutdown();
    for (const run of this.incoming) run.discard();
    this.incoming.clear();
    if (this.steps > 0) this.folder.note({ exitCode: 0 });
    else this.folder.discard();
  }

  /** TensorFlow opens one stream for each `Session.run`. */
  private receive(call: grpc.ServerDuplexStream<Buffer, Buffer>): void {
    const run = new IncomingRun(this.folder.path, this.graphs);
    const drop = (cause?: string): void => {
      if (this.incoming.delete(run) && cause) this.notice(`A run was dropped: ${cause}.`);
      run.discard();
    };
    const attempt = (work: () => void): void => {
      try {
        if (this.incoming.has(run)) work();
      } catch (error) {
        const details = causeOf(error).replace(/\.$/, '');
        drop(details);
        call.emit('error', { code: grpc.status.ABORTED, details });
      }
    };
    this.incoming.add(run);
    call.on('cancelled', () => drop('its sender went away'));
    call.on('data', (event: Buffer) =>
      attempt(() => {
        this.disk.requireRoomForStep();
        const reply = run.take(event);
        if (reply) call.write(reply);
      }),
    );
    // A connection that breaks ends its stream too, and says that it was cancelled only after that.
    call.on('end', () =>
      setImmediate(attempt, () => {
        this.notice(run.finish(this.steps) ? `Received step ${this.steps++}.` : 'A run sent no tensor.');
        drop();
        call.end();
      }),
    );
  }
}
