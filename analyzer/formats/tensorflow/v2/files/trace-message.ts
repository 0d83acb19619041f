/** The message of one trace. It is walked by hand, because a large one is read only as far as its content. */
import protobuf from 'protobufjs';
import type { Shape } from '../../../../tensor/types';
import { decodeShape } from '../../messages';
import { shapeOf } from '../../tensors';
import { BYTES, CONTENT, DOUBLE, DTYPE, encodingOf, SHAPE, tagOf, VARINT } from '../../wire-tags';

export interface TraceFields {
  readonly graphId: string;
  readonly opName: string;
  readonly slot: number;
  readonly mode: number;
  /** The type and shape of what was written, which in most modes is not the tensor. */
  readonly code: number;
  readonly shape: Shape;
}

/** Of `DebugEvent`. */
const [WALL_TIME, TRACE] = [tagOf(1, DOUBLE), tagOf(10, BYTES)];
/** Of `GraphExecutionTrace`. */
const [GRAPH_ID, OP_NAME, TENSOR] = [tagOf(1, BYTES), tagOf(2, BYTES), tagOf(5, BYTES)];
const [SLOT, MODE] = [tagOf(3, VARINT), tagOf(4, VARINT)];

/** Where the parts of a trace lie. */
export class Layout {
  time = 0;
  start = 0;
  content = 0;
  length = 0;
  readonly fields: TraceFields = {
    graphId: '',
    opName: '',
    slot: 0,
    mode: 0,
    code: 0,
    shape: [],
  };

  constructor(bytes: Buffer, withFields: boolean) {
    const reader = protobuf.Reader.create(bytes);
    const fields = (withFields ? this.fields : {}) as Record<string, unknown>;
    const seek = (wanted: number, end: number, other: (tag: number) => boolean): number | undefined => {
      while (reader.pos < end) {
        const tag = reader.uint32();
        if (tag === wanted) return reader.uint32();
        if (!other(tag)) reader.skipType(encodingOf(tag));
      }
      return undefined;
    };
    const size = seek(TRACE, bytes.length, (tag) => tag === WALL_TIME && (this.time = reader.double()) !== undefined);
    if (size === undefined) throw new Error('it is not the trace of a tensor');
    this.start = reader.pos;
    const tensor = seek(TENSOR, reader.pos + size, (tag) => {
      if (withFields && (tag === GRAPH_ID || tag === OP_NAME))
        fields[tag === GRAPH_ID ? 'graphId' : 'opName'] = reader.string();
      else if (withFields && (tag === SLOT || tag === MODE)) fields[tag === SLOT ? 'slot' : 'mode'] = reader.int32();
      else return false;
      return true;
    });
    const length = seek(CONTENT, reader.pos + (tensor ?? 0), (tag) => {
      if (withFields && tag === DTYPE) fields['code'] = reader.int32();
      else if (withFields && tag === SHAPE) fields['shape'] = shapeOf(decodeShape(reader.bytes() as Buffer));
      else return false;
      return true;
    });
    [this.content, this.length] = [reader.pos, length ?? 0];
  }
}
