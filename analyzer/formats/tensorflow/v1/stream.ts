/** Files the events that a `grpc://` debug URL delivers for one `Session.run` as a `file://` URL would have. */
import fs from 'node:fs';
import path from 'node:path';
import protobuf from 'protobufjs';
import { ensure, once } from '../../../common/collections';
import { DEVICE_FOLDER, GRAPH_FILE, INCOMING, WHOLE_RUN_FILE } from './layout';

const SCHEMA = `syntax = "proto2";
message Event { optional double time = 1; optional bytes graph = 4; optional Summary summary = 5; optional Log log = 6; }
message Log { optional string text = 2; }
message Summary { repeated Value values = 1; }
message Value { optional string tag = 1; optional string watch = 7; optional Tensor tensor = 8; optional Metadata metadata = 9; }
message Tensor { optional int32 code = 1; optional bytes shape = 2; optional bytes content = 4; repeated bytes strings = 8; }
message Metadata { optional Plugin plugin = 1; }
message Plugin { optional string name = 1; optional string json = 2; }
message Graph { repeated Node nodes = 1; }
message Node { optional string name = 1; map<string, Attribute> attributes = 5; }
message Attribute { optional bool flag = 5; }
message Reply { repeated Change changes = 1; }
message Change { optional int32 state = 1; optional string node = 2; optional int32 slot = 3; optional string debugOp = 4; }`;

interface ValueMessage {
  readonly watch: string;
  readonly tensor: { content: Uint8Array; strings: Uint8Array[] } | null;
  readonly metadata: { readonly plugin: { readonly json: string } | null } | null;
}

interface EventMessage {
  /** In microseconds. */
  readonly time: number;
  readonly graph: Uint8Array;
  readonly summary: { readonly values: readonly ValueMessage[] } | null;
  readonly log: { readonly text: string } | null;
}

interface GraphMessage {
  readonly nodes: readonly { readonly name: string; readonly attributes: Record<string, { flag: boolean }> }[];
}

const schema = once(() => protobuf.parse(SCHEMA).root);
const decode = (type: string, bytes: Uint8Array): unknown => schema().lookupType(type).decode(bytes);
const encode = (type: string, fields: object): Buffer => Buffer.from(schema().lookupType(type).encode(fields).finish());

/** A piece of a graph opens with its hash, device and time, then the piece's number and the count of pieces. */
const GRAPH_PIECE = /^(\d+),([^,|]+),(\d+)\|(\d+)\|(\d+)\|/;
/** These names become paths, so no part of a node's may begin with a dot unless a letter or digit follows. */
const WATCH = /^((?:\.?\w[\w.>-]*\/+)*\.?\w[\w.>-]*):(\d+):(Debug[A-Za-z]+)$/;
const DEBUG_NODE = /^__dbg_(.+):(\d+)_\d+_(Debug[A-Za-z]+)$/;
/** The state in which a gated debug op sends its tensor, and does not wait for an answer. */
const SEND_ONLY = 2;

export const EMPTY_REPLY = Buffer.alloc(0);

/** The debug ops of `TensorBoardDebugWrapperSession` send nothing until they are asked to. */
function openGates(graph: Buffer): Buffer {
  const gated = (decode('Graph', graph) as GraphMessage).nodes.filter(
    ({ attributes }) => attributes['gated_grpc']?.flag,
  );
  const changes = gated.flatMap(({ name }) => {
    const [, node, slot, debugOp] = DEBUG_NODE.exec(name) ?? [];
    return node ? { state: SEND_ONLY, node, slot: Number(slot), debugOp } : [];
  });
  return encode('Reply', { changes });
}

/** TensorFlow sends a graph only with the first run of its feeds and fetches. These are its files, by those. */
export type KnownGraphs = Map<string, ReadonlyMap<string, Buffer>>;

/** A run is written under a name that no reader looks at, and shows all at once when it is whole. */
export class IncomingRun {
  private folder?: string;
  private hasTensors = false;
  private readonly pieces = new Map<string, unknown[]>();

  private readonly graphs = new Map<string, Buffer>();
  private signature = '';

  constructor(
    private readonly root: string,
    private readonly known: KnownGraphs,
  ) {}

  /** Returns the reply, if the sender waits for one. Throws the cause if the event is not one of tfdbg's. */
  take(bytes: Buffer): Buffer | undefined {
    const event = decode('Event', bytes) as EventMessage;
    const value = event.summary?.values[0];
    if (value) return void this.takeTensor(event, value);
    if (event.graph.length > 0) return this.takeGraph(Buffer.from(event.graph));
    if (!event.log) throw new Error('an event holds no tensor, graph or metadata');
    const { input_names, output_names, target_nodes } = JSON.parse(event.log.text) as Record<string, unknown>;
    this.signature = JSON.stringify([input_names, output_names, target_nodes]);
    this.write(`_tfdbg_core_metadata_sessionrun${'0'.repeat(14)}_${Math.round(event.time)}`, bytes);
    return EMPTY_REPLY;
  }

  /** Makes it the step of that number. False if no tensor came, and then nothing is kept. */
  finish(step: number): boolean {
    if (this.pieces.size > 0) throw new Error('it ended in the middle of a tensor or a graph');
    if (this.graphs.size > 0) this.known.set(this.signature, this.graphs);
    if (!this.folder || !this.hasTensors) return false;
    for (const [name, graph] of this.known.get(this.signature) ?? []) this.write(name, graph);
    this.write(WHOLE_RUN_FILE, EMPTY_REPLY);
    const microseconds = Math.round(1000 * (performance.timeOrigin + performance.now()));
    fs.renameSync(this.folder, path.join(this.root, `run_${microseconds}_${step}`));
    this.folder = undefined;
    return true;
  }

  /** Removes what `finish` has not kept. */
  discard(): void {
    if (this.folder) fs.rmSync(this.folder, { recursive: true, force: true });
    this.folder = undefined;
  }

  private takeGraph(piece: Buffer): Buffer | undefined {
    const [head, hash, device = '', time, index, count] = GRAPH_PIECE.exec(piece.toString('latin1', 0, 1024)) ?? [];
    if (!head) throw new Error('a graph does not name its device');
    const pieces = this.gather(`${hash},${device}`, piece.subarray(head.length), Number(index), Number(count));
    if (!pieces) return undefined;
    const graph = Buffer.concat(pieces);
    const name = path.join(deviceFolder(device), `${GRAPH_FILE}hash${hash}_${time}`);
    this.graphs.set(name, encode('Event', { time: Number(time), graph }));
    return openGates(graph);
  }

  private takeTensor(event: EventMessage, { watch, tensor, metadata }: ValueMessage): void {
    const [, node, slot, debugOp] = WATCH.exec(watch) ?? [];
    if (!node || !tensor) throw new Error(`${JSON.stringify(watch.slice(0, 200))} is not the name of a watched tensor`);
    const origin = JSON.parse(metadata?.plugin?.json ?? '{}') as Record<string, unknown>;
    const { device = '', chunkIndex = 0, numChunks = 1 } = origin;
    const name = path.join(deviceFolder(String(device)), `${node}_${slot}_${debugOp}_${Math.round(event.time)}`);
    const pieces = this.gather(name, tensor, Number(chunkIndex), Number(numChunks));
    if (!pieces) return;
    const content = Buffer.concat(pieces.map((piece) => Buffer.from(piece.content)));
    Object.assign(tensor, { content, strings: pieces.flatMap(({ strings }) => strings) });
    this.write(name, encode('Event', event));
    this.hasTensors = true;
  }

  /** All the pieces of something large, once the last has come. They come in order. */
  private gather<Piece>(key: string, piece: Piece, index: number, count: number): Piece[] | undefined {
    const pieces = ensure(this.pieces, key, (): unknown[] => []) as Piece[];
    if (index !== pieces.length) throw new Error('the pieces of a tensor or a graph are out of order');
    if (pieces.push(piece) < count) return undefined;
    this.pieces.delete(key);
    return pieces;
  }

  private write(name: string, content: Buffer): void {
    const file = path.join((this.folder ??= fs.mkdtempSync(path.join(this.root, INCOMING))), name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    // Two turns of a loop can end in the same microsecond.
    let free = file;
    for (let tie = 1; fs.existsSync(free); tie++) free = `${file}-${tie}`;
    fs.writeFileSync(free, content);
  }
}

const deviceFolder = (device: string): string => DEVICE_FOLDER + device.replaceAll('/', ',').replace(/[^\w,]/g, '_');
