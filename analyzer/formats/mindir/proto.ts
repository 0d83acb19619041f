/** Decodes a `.mindir` file into plain records. The weights' elements are skipped. */
import protobuf from 'protobufjs';
import { once } from '../../common/collections';
import type { Literal, TensorType } from '../../run/graph';
import type { DType } from '../../tensor/types';

const SCHEMA = `syntax = "proto2";
message Model { optional Graph graph = 7; repeated Graph functions = 8; repeated Primitive primitives = 12; }
message Graph {
  repeated Node nodes = 1; optional string name = 2; repeated Tensor weights = 3;
  repeated Declared inputs = 5; repeated Declared outputs = 6;
}
message Node {
  repeated string inputs = 1; repeated string outputs = 2; optional string operator = 4;
  repeated Attribute attributes = 5; optional string fullName = 7;
}
message Primitive { optional string name = 1; optional string operator = 2; repeated Attribute attributes = 3; }
message Declared { optional string name = 1; repeated Tensor tensors = 2; optional Attribute type = 5; }
message Attribute {
  optional string name = 1; optional float single = 2; optional int64 integer = 3; optional double real = 4;
  optional string text = 5; repeated float singles = 8; repeated double reals = 9; repeated int64 integers = 10;
  repeated string texts = 11; repeated Tensor tensors = 12; optional int32 code = 16; repeated Attribute elements = 17;
}
message Tensor { repeated int64 sizes = 1; optional int32 code = 2; optional string name = 7; }`;

interface Tensor {
  sizes?: number[];
  code?: number;
  name?: string;
}

/** A value, or the type of one. */
export interface Attribute {
  name?: string;
  code?: number;
  single?: number;
  integer?: number;
  real?: number;
  text?: string;
  singles?: number[];
  reals?: number[];
  integers?: number[];
  texts?: string[];
  tensors?: Tensor[];
  elements?: Attribute[];
}

export interface FunctionRecord {
  name?: string;
  nodes?: { inputs?: string[]; outputs?: string[]; operator?: string; attributes?: Attribute[]; fullName?: string }[];
  weights?: Tensor[];
  inputs?: { name?: string; tensors?: Tensor[]; type?: Attribute }[];
  outputs?: { name?: string }[];
}

export interface ModelRecord {
  graph: FunctionRecord;
  functions?: FunctionRecord[];
  primitives?: { name?: string; operator?: string; attributes?: Attribute[] }[];
}

const modelType = once(() => protobuf.parse(SCHEMA).root.lookupType('Model'));

/** Throws an error whose message is the cause. */
export function decodeModel(bytes: Uint8Array): ModelRecord {
  if (bytes.length === 0) throw new Error('it is empty');
  let model: Partial<ModelRecord>;
  try {
    model = modelType().toObject(modelType().decode(bytes), { longs: Number });
  } catch (cause) {
    throw new Error('it is cut off, encrypted or corrupt', { cause });
  }
  if (model.graph?.name === undefined) throw new Error('it holds no graph');
  return model as ModelRecord;
}

const DTYPES: Readonly<Record<number, DType>> = {
  1: 'float32',
  2: 'uint8',
  3: 'int8',
  4: 'uint16',
  5: 'int16',
  6: 'int32',
  7: 'int64',
  9: 'bool',
  10: 'float16',
  11: 'float64',
  12: 'uint32',
  13: 'uint64',
  14: 'complex64',
  15: 'complex128',
  16: 'bfloat16',
  17: 'float64',
};
const BOOL = 9;
const SEQUENCES = [20, 21];
const MONADS = [23, 24];
const NONE = 25;

export const isSequence = ({ code = 0 }: Attribute = {}): boolean => SEQUENCES.includes(code);
export const isMonad = ({ code = 0 }: Attribute = {}): boolean => MONADS.includes(code);

function tensorType({ tensors: [tensor] = [] }: Attribute = {}): TensorType {
  return tensor ? { dtype: DTYPES[tensor.code ?? 0], shape: tensor.sizes ?? [] } : {};
}

/** One entry for each result. */
export const resultTypes = (type: Attribute | undefined): TensorType[] =>
  isSequence(type) && type?.elements ? type.elements.map(tensorType) : [tensorType(type)];

/** The shortest decimal that is the same float32. */
function shortest(single: number): number {
  const candidates = [6, 7, 8].map((digits) => Number(single.toPrecision(digits)));
  return candidates.find((candidate) => Math.fround(candidate) === single) ?? single;
}

/** Nothing for a tensor. An element of a sequence keeps its one value in a repeated field. */
export function literalOf(value: Attribute): Literal | undefined {
  if (value.code === NONE) return null;
  if (isSequence(value)) {
    const elements = (value.elements ?? []).map(literalOf);
    return elements.every((element) => element !== undefined) ? elements : undefined;
  }
  const single = value.single ?? value.singles?.[0];
  if (single !== undefined) return shortest(single);
  const integer = value.integer ?? value.integers?.[0];
  if (integer !== undefined) return value.code === BOOL ? integer !== 0 : integer;
  return value.real ?? value.reals?.[0] ?? value.text ?? value.texts?.[0];
}
