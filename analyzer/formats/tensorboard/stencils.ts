/**
 * Reads scalar records without decoding them. After its time and its step, each record of a tag has the same bytes but
 * for the four of its value. So a record that was decoded once is a stencil for the rest.
 */
import { viewOf } from '../common/record-file';
import type { PointList } from '../summary/points';

/** The tags of the two fields that writers put first. A step of 0 is left out. */
const [WALL_TIME, STEP] = [0x09, 0x10];
const AFTER_TIME = 9;
/** Seven bytes hold 49 bits, which a double keeps exact. */
const LONGEST_STEP = 7;
const LONGEST_STENCIL = 1024;

interface Stencil {
  readonly points: PointList;
  readonly length: number;
  /** Pairs of a place and the four bytes there. They cover all but the value, and may overlap. */
  readonly words: Int32Array;
  readonly valueAt: number;
  /** The one that followed it last time. Tags mostly come round in one order. */
  next?: Stencil;
}

function wordsOf(body: Buffer, valueAt: number): Int32Array | undefined {
  const words = [];
  for (const [from, to] of [
    [0, valueAt],
    [valueAt + 4, body.length],
  ] as const) {
    if (to > from && to < from + 4) return undefined;
    for (let at = from; at < to; at += 4) words.push(Math.min(at, to - 4), body.readInt32LE(Math.min(at, to - 4)));
  }
  return Int32Array.from(words);
}

function fits({ length, words }: Stencil, view: DataView, start: number, size: number): boolean {
  if (length !== size) return false;
  for (let i = 0; i < words.length; i += 2) if (view.getInt32(start + words[i]!, true) !== words[i + 1]) return false;
  return true;
}

export class Stencils {
  private readonly byPoints = new Map<PointList, Stencil>();
  private last?: Stencil;
  private step = 0;

  /** Adds the record's point to its tag, if a stencil fits. */
  read(view: DataView, start: number, length: number): boolean {
    const body = this.readHead(view, start, start + length);
    if (body < 0) return false;
    const size = start + length - body;
    const expected = this.last?.next;
    const stencil = expected && fits(expected, view, body, size) ? expected : this.search(view, body, size);
    if (!stencil) return false;
    this.follow(stencil);
    stencil.points.add(this.step, view.getFloat32(body + stencil.valueAt, true), view.getFloat64(start + 1, true));
    return true;
  }

  /** `valueAt` is where the payload holds its only value, a float32 of the tag that has these points. */
  learn(payload: Buffer, valueAt: number, points: PointList): void {
    const body = this.readHead(viewOf(payload), 0, payload.length);
    if (body < 0 || payload.length > LONGEST_STENCIL) return;
    const words = wordsOf(payload.subarray(body), valueAt - body);
    if (!words) return;
    const stencil: Stencil = { points, length: payload.length - body, words, valueAt: valueAt - body, next: undefined };
    this.byPoints.set(points, stencil);
    this.follow(stencil);
  }

  private follow(stencil: Stencil): void {
    if (this.last) this.last.next = stencil;
    this.last = stencil;
  }

  /** Among many tags, decoding is cheaper than searching. */
  private search(view: DataView, start: number, length: number): Stencil | undefined {
    if (this.byPoints.size > 64) return undefined;
    for (const stencil of this.byPoints.values()) if (fits(stencil, view, start, length)) return stencil;
    return undefined;
  }

  /** Reads the step, and gives where the rest begins, or -1 for a record that begins in another way. */
  private readHead(view: DataView, start: number, end: number): number {
    let at = start + AFTER_TIME;
    if (at + LONGEST_STEP >= end || view.getUint8(start) !== WALL_TIME) return -1;
    this.step = 0;
    if (view.getUint8(at) !== STEP) return at;
    for (let scale = 1, count = 0; count < LONGEST_STEP; scale *= 128, count++) {
      const byte = view.getUint8(++at);
      this.step += (byte & 127) * scale;
      if (byte < 128) return at + 1;
    }
    return -1;
  }
}
