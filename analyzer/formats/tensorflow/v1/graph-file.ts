/** Reads a device's graph, and takes the debugger's own nodes out of it. */
import protobuf from 'protobufjs';
import { readWhole } from '../../../common/read-file';
import { once } from '../../../common/collections';
import type { Literal } from '../../../run/graph';
import type { Wide } from '../messages';
import { dtypeOf } from '../tensors';

const SCHEMA = `syntax = "proto2";
message Event { optional Graph graph = 4; }
message Graph { repeated Node nodes = 1; }
message Node { optional string name = 1; optional string type = 2; repeated string inputs = 3; map<string, Value> attributes = 5; }
message Value {
  optional List list = 1; optional string text = 2; optional int64 whole = 3; optional float real = 4;
  optional bool flag = 5; optional int32 code = 6;
}
message List {
  repeated string texts = 2; repeated int64 wholes = 3; repeated float reals = 4; repeated bool flags = 5;
  repeated int32 codes = 6; repeated bytes shapes = 7; repeated bytes tensors = 8; repeated bytes functions = 9;
}`;

interface ValueMessage {
  list?: { texts?: string[]; wholes?: Wide[]; reals?: number[]; flags?: boolean[]; codes?: number[] };
  text?: string;
  whole?: Wide;
  real?: number;
  flag?: boolean;
  code?: number;
}

interface NodeMessage {
  name?: string;
  type?: string;
  inputs?: string[];
  attributes?: Record<string, ValueMessage>;
}

export interface Edge {
  readonly node: string;
  readonly slot: number;
}

export interface NodeDefinition {
  readonly name: string;
  readonly type: string;
  /** Without the edges that only order nodes. */
  readonly inputs: readonly Edge[];
  readonly attributes: Record<string, Literal>;
}

const eventType = once(() => protobuf.parse(SCHEMA).root.lookupType('Event'));

function literalOf({ list, text, whole, real, flag, code }: ValueMessage): Literal | undefined {
  if (list) {
    const items = list.texts ?? list.wholes?.map(Number) ?? list.reals ?? list.flags ?? list.codes?.map(dtypeOf);
    if (!items) return Object.keys(list).length === 0 ? [] : undefined;
    return items.every((item) => item !== undefined) ? items : undefined;
  }
  return text ?? real ?? flag ?? (whole === undefined ? dtypeOf(code ?? 0) : Number(whole));
}

function attributesOf({ attributes = {} }: NodeMessage): Record<string, Literal> {
  const entries = Object.entries(attributes).map(([name, value]) => [name, literalOf(value)] as const);
  return Object.fromEntries(entries.filter((entry): entry is [string, Literal] => entry[1] !== undefined));
}

export function readGraphFile(file: string): NodeDefinition[] {
  const event = eventType().toObject(eventType().decode(readWhole(file))) as { graph?: { nodes?: NodeMessage[] } };
  const nodes = event.graph?.nodes;
  if (!nodes) throw new Error('it holds no graph');
  const copies = new Map(
    nodes.filter(({ name }) => name?.startsWith('__copy_')).map(({ name, inputs }) => [name, inputs?.[0]]),
  );
  const edgeOf = (input: string): Edge => {
    const source = copies.get(input.replace(/:0$/, '')) ?? input;
    const [, node = source, slot = 0] = /^(.*):(\d+)$/.exec(source) ?? [];
    return { node, slot: Number(slot) };
  };
  return nodes
    .filter(({ name }) => !copies.has(name) && !name?.startsWith('__dbg_'))
    .map((node) => ({
      name: node.name ?? '',
      type: node.type ?? '',
      inputs: (node.inputs ?? []).filter((input) => !input.startsWith('^')).map(edgeOf),
      attributes: attributesOf(node),
    }));
}
