/** Protobuf's tags, for the messages that are walked by hand: a field's number, then three bits for its encoding. */
export const [VARINT, DOUBLE, BYTES] = [0, 1, 2];

export const tagOf = (field: number, encoding: number): number => (field << 3) | encoding;
export const fieldOf = (tag: number): number => tag >> 3;
export const encodingOf = (tag: number): number => tag & 7;

/** Of `TensorProto`. */
export const [DTYPE, SHAPE, CONTENT] = [tagOf(1, VARINT), tagOf(2, BYTES), tagOf(4, BYTES)];
