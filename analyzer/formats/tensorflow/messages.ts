/** The messages of Debugger V2 files, as far as a replay needs them. */
import protobuf from 'protobufjs';
import { once } from '../../common/collections';

const SCHEMA = `syntax = "proto3";
message DebugEvent {
  double time = 1; Metadata metadata = 3; SourceFile source = 4; Frame frame = 6; Op op = 7; Graph graph = 8;
  Execution execution = 9;
}
message Metadata { string version = 1; string runId = 3; }
message ExecutionEvent { double time = 1; ExecutionHead execution = 9; }
message ExecutionHead { string type = 1; string graph = 3; repeated int64 outputs = 5; }
message SourceEvent { SourcePath source = 4; }
message SourcePath { string path = 1; }
message SourceFile { string path = 1; repeated bytes lines = 3; }
message Frame { string id = 1; Place place = 2; }
message Place { int32 file = 1; int32 line = 2; string name = 4; }
message Stack { repeated string frames = 2; }
message Graph { string id = 1; string name = 2; string outer = 6; }
message Op { string type = 1; string name = 2; string graph = 4; repeated string inputs = 6; int32 outputs = 7; Stack stack = 8; }
message Execution {
  string type = 1; string graph = 3; repeated int64 inputs = 4; repeated int64 outputs = 5; int32 mode = 6;
  repeated Tensor tensors = 7; Stack stack = 8;
}
message Tensor {
  int32 code = 1; Shape shape = 2; bytes content = 4; repeated float singles = 5; repeated double doubles = 6;
  repeated int32 ints = 7; repeated float complexSingles = 9; repeated int64 longs = 10; repeated bool flags = 11;
  repeated double complexDoubles = 12; repeated int32 halves = 13; repeated uint32 uints = 16; repeated uint64 ulongs = 17;
}
message Shape { repeated Dimension dimensions = 2; }
message Dimension { int64 size = 1; }`;

/** A 64-bit integer, as protobufjs gives it. */
export interface Wide {
  toString(): string;
}

export interface ShapeMessage {
  readonly dimensions: readonly { readonly size: Wide }[];
}

export type TensorList = 'singles' | 'doubles' | 'ints' | 'complexSingles' | 'complexDoubles' | 'halves' | 'uints';

export interface TensorMessage extends Readonly<Record<TensorList, readonly number[]>> {
  readonly code: number;
  readonly shape: ShapeMessage | null;
  readonly content: Uint8Array;
  readonly flags: readonly boolean[];
  readonly longs: readonly Wide[];
  readonly ulongs: readonly Wide[];
}

type Stack = { readonly frames: readonly string[] } | null;

export interface OpMessage {
  readonly type: string;
  readonly name: string;
  readonly graph: string;
  readonly inputs: readonly string[];
  readonly outputs: number;
  readonly stack: Stack;
}

export interface ExecutionMessage {
  readonly type: string;
  readonly graph: string;
  /** Tensors have ids, which link the outputs of one execution to the inputs of later ones. */
  readonly inputs: readonly Wide[];
  readonly outputs: readonly Wide[];
  readonly mode: number;
  readonly tensors: readonly TensorMessage[];
  readonly stack: Stack;
}

export interface DebugEvent {
  /** In seconds since the epoch. */
  readonly time: number;
  readonly metadata: { readonly version: string; readonly runId: string } | null;
  readonly source: { readonly path: string; readonly lines: readonly Buffer[] } | null;
  readonly frame: { readonly id: string; readonly place: { file: number; line: number; name: string } | null } | null;
  readonly op: OpMessage | null;
  readonly graph: { readonly id: string; readonly name: string; readonly outer: string } | null;
  readonly execution: ExecutionMessage | null;
}

const types = once(() => {
  const { root } = protobuf.parse(SCHEMA);
  return {
    event: root.lookupType('DebugEvent'),
    shape: root.lookupType('Shape'),
    source: root.lookupType('SourceEvent'),
    execution: root.lookupType('ExecutionEvent'),
  };
});

/** Byte fields are views of `bytes`. */
export const decodeEvent = (bytes: Buffer): DebugEvent => types().event.decode(bytes) as unknown as DebugEvent;

/** The path of a source file's event, without the work of decoding its lines. */
export const decodeSourcePath = (bytes: Buffer): string | undefined =>
  (types().source.decode(bytes) as unknown as { source: { path: string } | null }).source?.path;

interface ExecutionEvent extends Pick<DebugEvent, 'time'> {
  readonly execution: Pick<ExecutionMessage, 'type' | 'graph' | 'outputs'> | null;
}

/** An execution's event, without the work of decoding its stack and tensors. */
export const decodeExecutionHead = (bytes: Buffer): ExecutionEvent =>
  types().execution.decode(bytes) as unknown as ExecutionEvent;

export const decodeShape = (bytes: Buffer): ShapeMessage => types().shape.decode(bytes) as unknown as ShapeMessage;
