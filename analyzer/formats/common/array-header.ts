import type { DType, Shape } from '../../tensor/types';

/** What a file of one array says about itself, and how many bytes really follow the header. */
export interface ArrayHeader {
  readonly dtype: DType;
  readonly shape: Shape;
  readonly offset: number;
  readonly payloadBytes: number;
}

/** Throws an error whose message is the cause when the file has no readable header. */
export type ArrayHeaderReader = (file: string) => ArrayHeader;
