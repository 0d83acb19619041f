/** Decodes a graph's `.pb` file into plain records. */
import protobuf from 'protobufjs';
import { once } from '../../../common/collections';
import type { Literal, TensorType } from '../../../run/graph';
import { BYTES_PER_ELEMENT, elementCount, type DType, type InlineTensor } from '../../../tensor/types';

// Stacks and attributes are most of a file, so they are declared as bytes and decoded only when asked for.
const SCHEMA = `syntax = "proto2";
message Model { optional Graph graph = 4; }
message Graph {
  repeated Node nodes = 1; optional string name = 2; repeated Declared parameters = 3; repeated Declared outputs = 4;
  repeated Named constants = 5; optional string rootName = 6;
}
message Node {
  repeated Edge inputs = 1; optional string name = 2; optional string operator = 3; optional string scope = 4;
  repeated bytes attributes = 5; optional Type type = 6; optional string fullName = 8; optional bytes source = 9;
}
message Edge { optional string name = 1; optional int32 control = 2; }
message Declared { optional string name = 1; optional Type type = 2; }
message Named { optional string key = 1; optional Value value = 2; optional string fullName = 3; }
message Type { optional int32 code = 1; optional TensorType tensor = 2; optional Sequence sequence = 3; }
message TensorType { optional int32 code = 1; optional Shape shape = 2; }
message Shape { repeated Dimension dimensions = 1; }
message Dimension { optional int64 size = 1; }
message Sequence { repeated Type elements = 1; }
message Tensor { optional bytes content = 3; repeated int64 sizes = 4; optional int32 code = 5; }
message Value {
  optional int32 code = 1; optional bool flag = 2; optional int64 signed = 3; optional uint64 unsigned = 4;
  optional float single = 5; optional double real = 6; optional string text = 7; optional Tensor tensor = 8;
  repeated bool flags = 10; repeated int64 signeds = 11; repeated uint64 unsigneds = 12; repeated float singles = 13;
  repeated double reals = 14; repeated string texts = 15; repeated Value elements = 18; optional Type type = 20;
}`;

export interface TypeRecord {
  code?: number;
  tensor?: { code?: number; shape?: { dimensions?: { size?: number }[] } };
  sequence?: { elements?: TypeRecord[] };
}

export interface ValueRecord {
  code?: number;
  flag?: boolean;
  signed?: number;
  unsigned?: number;
  single?: number;
  real?: number;
  text?: string;
  tensor?: { content?: Uint8Array; sizes?: number[]; code?: number };
  flags?: boolean[];
  signeds?: number[];
  unsigneds?: number[];
  singles?: number[];
  reals?: number[];
  texts?: string[];
  elements?: ValueRecord[];
  type?: TypeRecord;
}

export interface NamedRecord {
  key?: string;
  value?: ValueRecord;
  fullName?: string;
}

export interface NodeRecord {
  inputs?: { name?: string; control?: number }[];
  name?: string;
  operator?: string;
  scope?: string;
  attributes?: Uint8Array[];
  type?: TypeRecord;
  fullName?: string;
  source?: Buffer;
}

export interface GraphRecord {
  nodes?: NodeRecord[];
  name?: string;
  parameters?: { name?: string; type?: TypeRecord }[];
  outputs?: { name?: string }[];
  constants?: NamedRecord[];
  rootName?: string;
}

const schema = once(() => protobuf.parse(SCHEMA).root);

function decode<T>(message: string, bytes: Uint8Array): T {
  const type = schema().lookupType(message);
  return type.toObject(type.decode(bytes), { longs: Number }) as T;
}

const BARE_GRAPH_TAG = 0x0a;

/** Throws an error whose message is the cause. */
export function decodeGraph(bytes: Buffer): GraphRecord {
  if (bytes.length === 0) throw new Error('it is empty');
  let graph: GraphRecord | undefined;
  try {
    graph =
      bytes[0] === BARE_GRAPH_TAG ? decode('Graph', bytes) : decode<{ graph?: GraphRecord }>('Model', bytes).graph;
  } catch (cause) {
    throw new Error('it is cut off or corrupt', { cause });
  }
  if (graph?.name === undefined) throw new Error('it holds no graph');
  return graph;
}

/** The compiler notes these on nearly every node. Their numbers would pass for the operator's settings. */
const LAYOUT_NOTE = /^IsFeatureMap/;

/** Leaves out attributes that are corrupt or have no literal form. */
export function decodeAttributes(encoded: readonly Uint8Array[]): Record<string, Literal> {
  return Object.fromEntries(
    encoded.flatMap((bytes) => {
      try {
        const { key, value } = decode<NamedRecord>('Named', bytes);
        const literal = value && literalOf(value);
        return key === undefined || literal === undefined || LAYOUT_NOTE.test(key) ? [] : [[key, literal] as const];
      } catch {
        return [];
      }
    }),
  );
}

const DTYPES: Readonly<Record<number, DType>> = {
  1: 'bool',
  2: 'int8',
  3: 'int16',
  4: 'int32',
  5: 'int64',
  6: 'uint8',
  7: 'uint16',
  8: 'uint32',
  9: 'uint64',
  10: 'float16',
  11: 'float32',
  12: 'float64',
  46: 'bfloat16',
  // Files hold one int4 in each byte.
  48: 'int8',
};
const SEQUENCES = [31, 32];
const NONE = 34;
const MONADS = [43, 44];

export const isMonad = (type: { code?: number } | undefined): boolean => MONADS.includes(type?.code ?? 0);

export const isSequence = (type: { code?: number } | undefined): boolean => SEQUENCES.includes(type?.code ?? 0);

/** One entry for each result. The file gives no shapes for the elements of a tuple. */
export function resultTypes(type: TypeRecord | undefined): TensorType[] {
  if (isSequence(type)) {
    return (type?.sequence?.elements ?? []).map((element) => ({ dtype: DTYPES[element.tensor?.code ?? 0] }));
  }
  if (!type?.tensor) return [{}];
  const shape = (type.tensor.shape?.dimensions ?? []).map((dimension) => dimension.size ?? 0);
  return [{ dtype: DTYPES[type.tensor.code ?? 0], shape }];
}

export function literalOf(value: ValueRecord): Literal | undefined {
  if (value.code === NONE) return null;
  if (value.type) return DTYPES[value.type.tensor?.code ?? value.type.code ?? 0];
  if (isSequence(value)) {
    const elements = (value.elements ?? []).map(literalOf);
    return elements.every((element) => element !== undefined) ? elements : undefined;
  }
  const scalar = value.flag ?? value.signed ?? value.unsigned ?? value.single ?? value.real ?? value.text;
  return scalar ?? value.flags ?? value.signeds ?? value.unsigneds ?? value.singles ?? value.reals ?? value.texts;
}

/** The elements of a tensor constant, which only older versions store in the graph. */
export function tensorOf({ tensor }: ValueRecord): InlineTensor | undefined {
  const dtype = DTYPES[tensor?.code ?? 0];
  const shape = tensor?.sizes ?? [];
  if (!dtype || tensor?.content?.length !== elementCount(shape) * BYTES_PER_ELEMENT[dtype]) return undefined;
  return { kind: 'inline', dtype, shape, bytes: new Uint8Array(tensor.content) };
}
