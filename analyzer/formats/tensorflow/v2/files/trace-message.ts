/** The message of one trace. It is walked by hand, because a large one is read only as far as its content. */
import protobuf from 'protobufjs';
import type { Shape } from '../../../../tensor/types';
import { decodeShape } from '../../messages';
import { shapeOf } from '../../tensors';

export interface TraceFields {
  readonly graphId: string;
  readonly opName: string;
  readonly slot: number;
  readonly mode: number;
  /** The type and shape of what was written, which in most modes is not the tensor. */
  readonly code: number;
  readonly shape: Shape;
}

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
        if (!other(tag)) reader.skipType(tag & 7);
      }
      return undefined;
    };
    const size = seek(82, bytes.length, (tag) => tag === 9 && (this.time = reader.double()) !== undefined);
    if (size === undefined) throw new Error('it is not the trace of a tensor');
    this.start = reader.pos;
    const tensor = seek(42, reader.pos + size, (tag) => {
      if (withFields && (tag === 10 || tag === 18)) fields[tag === 10 ? 'graphId' : 'opName'] = reader.string();
      else if (withFields && (tag === 24 || tag === 32)) fields[tag === 24 ? 'slot' : 'mode'] = reader.int32();
      else return false;
      return true;
    });
    const length = seek(34, reader.pos + (tensor ?? 0), (tag) => {
      if (withFields && tag === 8) fields['code'] = reader.int32();
      else if (withFields && tag === 18) fields['shape'] = shapeOf(decodeShape(reader.bytes() as Buffer));
      else return false;
      return true;
    });
    [this.content, this.length] = [reader.pos, length ?? 0];
  }
}
