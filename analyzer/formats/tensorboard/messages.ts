/** The messages of TensorBoard's event files, as far as they are read. */
import { decoder, type Int64 } from '../summary/messages';

export interface TensorMessage {
  code: number;
  shape: { dimensions: { size: Int64 }[] } | null;
  content: Uint8Array;
  singles: number[];
  doubles: number[];
  ints: number[];
  strings: Uint8Array[];
  longs: Int64[];
  halves: number[];
}

export interface HistogramMessage extends Record<'min' | 'max' | 'count' | 'sum', number> {
  /** The right edges. */
  limits: number[];
  counts: number[];
}

/** TensorFlow 2 writes every value as a tensor, whose plugin says what it is. The other three kinds are older. */
export interface ValueMessage {
  tag: string;
  scalar: number;
  image: { encoded: Uint8Array } | null;
  histogram: HistogramMessage | null;
  tensor: TensorMessage | null;
  metadata: { plugin: { name: string; content: Uint8Array } | null } | null;
}

export const decodeEvent = decoder<{ wallTime: number; step: Int64; summary: { values: ValueMessage[] } | null }>(
  `message Event { optional double wallTime = 1; optional int64 step = 2; optional Summary summary = 5; }
  message Summary { repeated Value values = 1; }
  message Value {
    optional string tag = 1; optional float scalar = 2; optional Image image = 4; optional Histogram histogram = 5;
    optional Tensor tensor = 8; optional Metadata metadata = 9;
  }
  message Image { optional bytes encoded = 4; }
  message Histogram {
    optional double min = 1; optional double max = 2; optional double count = 3; optional double sum = 4;
    repeated double limits = 6; repeated double counts = 7;
  }
  message Tensor {
    optional int32 code = 1; optional Shape shape = 2; optional bytes content = 4; repeated float singles = 5;
    repeated double doubles = 6; repeated int32 ints = 7; repeated bytes strings = 8; repeated int64 longs = 10;
    repeated int32 halves = 13;
  }
  message Shape { repeated Dimension dimensions = 2; }
  message Dimension { optional int64 size = 1; }
  message Metadata { optional Plugin plugin = 1; }
  message Plugin { optional string name = 1; optional bytes content = 2; }`,
  'Event',
);

interface Setting {
  key: string;
  value: { number: number; text: string; flag: boolean } | null;
}

/** The content of the `hparams` plugin. Only the start of a session gives values. */
export const decodeHyperparameters = decoder<{ start: { settings: Setting[] } | null }>(
  `message Content { optional Start start = 3; }
  message Start { repeated Setting settings = 1; }
  message Setting { optional string key = 1; optional Value value = 2; }
  message Value { optional double number = 2; optional string text = 3; optional bool flag = 4; }`,
  'Content',
);
