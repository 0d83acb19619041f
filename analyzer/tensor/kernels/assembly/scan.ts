// AssemblyScript. The caller copies elements to INPUT, calls a scan, and reads the running totals at TOTALS.

export const INPUT_BYTES: i32 = 256 * 1024;
// A block stays in the first-level cache, so a second pass over one that holds a NaN is cheap.
const BLOCK: i32 = 2048;

export const INPUT: usize = memory.data(INPUT_BYTES + 128, 64);
/** The elements that `addChange` compares with. */
export const PREVIOUS: usize = memory.data(INPUT_BYTES + 128, 64);
export const TOTALS: usize = memory.data(9 * 8, 16);
const WIDENED: usize = memory.data(BLOCK * 4 + 64, 64);
const WIDENED_PREVIOUS: usize = memory.data(BLOCK * 4 + 64, 64);

// The order of the float64 totals.
const NAN_COUNT = 0;
const POSITIVE_INF_COUNT = 1;
const NEGATIVE_INF_COUNT = 2;
const ZERO_COUNT = 3;
const SUM = 4;
const ABS_SUM = 5;
const SQUARE_SUM = 6;
const MIN = 7;
const MAX = 8;

// The totals of a change take the first places instead.
const DIFFERENCE_SUM = 0;
const PREVIOUS_SUM = 1;
const CLOSE_COUNT = 2;

// So do those of a difference. MAX holds its largest error, and MIN the largest relative one, negated.
const PRODUCT_SUM = 0;
const OWN_SQUARE_SUM = 1;
const OTHER_SQUARE_SUM = 3;
const UNLIKE_COUNT = 4;

function total(index: i32): f64 {
  return load<f64>(TOTALS + index * 8);
}

function setTotal(index: i32, value: f64): void {
  store<f64>(TOTALS + index * 8, value);
}

function add(index: i32, value: f64): void {
  setTotal(index, total(index) + value);
}

function sumOfDoubles(v: v128): f64 {
  return f64x2.extract_lane(v, 0) + f64x2.extract_lane(v, 1);
}

function sumOfCounts(v: v128): f64 {
  return i32x4.extract_lane(v, 0) + i32x4.extract_lane(v, 1) + i32x4.extract_lane(v, 2) + i32x4.extract_lane(v, 3);
}

function addBounds(low: f32, high: f32): void {
  setTotal(MIN, min<f64>(total(MIN), low));
  setTotal(MAX, max<f64>(total(MAX), high));
}

/** Adds whole vectors, assuming that all are finite. When one is not, it adds nothing and returns false. */
function addFinite(start: usize, end: usize): bool {
  const zero = f32x4.splat(0);
  let low = f32x4.splat(Infinity);
  let high = f32x4.splat(-Infinity);
  let zeros = zero;
  let sum = zero;
  let absSum = zero;
  let squareSum = zero;
  for (let at = start; at < end; at += 16) {
    const x = v128.load(at);
    low = f32x4.pmin(x, low);
    high = f32x4.pmax(x, high);
    zeros = i32x4.sub(zeros, f32x4.eq(x, zero));
    const a = twoDoubles(at);
    const b = f64x2.promote_low_f32x4(v128.load64_zero(at, 8));
    sum = f64x2.add(sum, f64x2.add(a, b));
    absSum = f64x2.add(absSum, f64x2.add(f64x2.abs(a), f64x2.abs(b)));
    squareSum = f64x2.add(squareSum, f64x2.add(f64x2.mul(a, a), f64x2.mul(b, b)));
  }
  if (!isFinite(sumOfDoubles(absSum))) return false;
  addVectors(low, high, zeros, sum, absSum, squareSum);
  return true;
}

/** Adds the finite elements of whole vectors. */
function addMasked(start: usize, end: usize): void {
  const zero = f32x4.splat(0);
  const infinity = f32x4.splat(Infinity);
  let low = infinity;
  let high = f32x4.splat(-Infinity);
  let zeros = zero;
  let sum = zero;
  let absSum = zero;
  let squareSum = zero;
  for (let at = start; at < end; at += 16) {
    const x = v128.load(at);
    const finite = f32x4.lt(f32x4.abs(x), infinity);
    // A lane of all ones is a NaN, and these two keep their first operand against a NaN.
    const finiteOrNaN = v128.or(x, v128.not(finite));
    low = f32x4.pmin(low, finiteOrNaN);
    high = f32x4.pmax(high, finiteOrNaN);
    zeros = i32x4.sub(zeros, f32x4.eq(x, zero));
    const finiteOrZero = v128.and(x, finite);
    const a = f64x2.promote_low_f32x4(finiteOrZero);
    const b = f64x2.promote_low_f32x4(i64x2.shuffle(finiteOrZero, finiteOrZero, 1, 1));
    sum = f64x2.add(sum, f64x2.add(a, b));
    absSum = f64x2.add(absSum, f64x2.add(f64x2.abs(a), f64x2.abs(b)));
    squareSum = f64x2.add(squareSum, f64x2.add(f64x2.mul(a, a), f64x2.mul(b, b)));
  }
  addVectors(low, high, zeros, sum, absSum, squareSum);
}

function addVectors(low: v128, high: v128, zeros: v128, sum: v128, absSum: v128, squareSum: v128): void {
  addBounds(f32x4.extract_lane(low, 0), f32x4.extract_lane(high, 0));
  addBounds(f32x4.extract_lane(low, 1), f32x4.extract_lane(high, 1));
  addBounds(f32x4.extract_lane(low, 2), f32x4.extract_lane(high, 2));
  addBounds(f32x4.extract_lane(low, 3), f32x4.extract_lane(high, 3));
  add(ZERO_COUNT, sumOfCounts(zeros));
  add(SUM, sumOfDoubles(sum));
  add(ABS_SUM, sumOfDoubles(absSum));
  add(SQUARE_SUM, sumOfDoubles(squareSum));
}

function addNonFinite(start: usize, end: usize): void {
  let nans = i32x4.splat(0);
  let positives = nans;
  let negatives = nans;
  const infinity = f32x4.splat(Infinity);
  const negativeInfinity = f32x4.splat(-Infinity);
  for (let at = start; at < end; at += 16) {
    const x = v128.load(at);
    nans = i32x4.sub(nans, f32x4.ne(x, x));
    positives = i32x4.sub(positives, f32x4.eq(x, infinity));
    negatives = i32x4.sub(negatives, f32x4.eq(x, negativeInfinity));
  }
  add(NAN_COUNT, sumOfCounts(nans));
  add(POSITIVE_INF_COUNT, sumOfCounts(positives));
  add(NEGATIVE_INF_COUNT, sumOfCounts(negatives));
}

/** Whether any exponent is all ones. `mask` holds the exponent bits of two 16-bit elements. */
function anyNonFinite(start: usize, end: usize, mask: i32): bool {
  const exponent = i32x4.splat(mask);
  let largest = i32x4.splat(0);
  for (let at = start; at < end; at += 64) {
    const a = i16x8.max_u(v128.and(v128.load(at), exponent), v128.and(v128.load(at, 16), exponent));
    const b = i16x8.max_u(v128.and(v128.load(at, 32), exponent), v128.and(v128.load(at, 48), exponent));
    largest = i16x8.max_u(largest, i16x8.max_u(a, b));
  }
  return v128.any_true(v128.and(i16x8.eq(largest, exponent), exponent));
}

/** Whether the sum of float32 elements is not finite. That takes half the instructions of a look at each exponent. */
function hasNonFiniteSum(start: usize, end: usize): bool {
  let sum = f32x4.splat(0);
  for (let at = start; at < end; at += 128) {
    const a = f32x4.add(v128.load(at), v128.load(at, 16));
    const b = f32x4.add(v128.load(at, 32), v128.load(at, 48));
    const c = f32x4.add(v128.load(at, 64), v128.load(at, 80));
    const d = f32x4.add(v128.load(at, 96), v128.load(at, 112));
    sum = f32x4.add(sum, f32x4.add(f32x4.add(a, b), f32x4.add(c, d)));
  }
  return !i32x4.all_true(f32x4.lt(f32x4.abs(sum), f32x4.splat(Infinity)));
}

function widenBfloat16(start: usize, end: usize, target: usize): void {
  for (let at = start, to = target; at < end; at += 8, to += 16) {
    v128.store(to, i32x4.shl(v128.load16x4_u(at), 16));
  }
}

function widenFloat16(start: usize, end: usize, target: usize): void {
  const sizeBits = i32x4.splat(0x0fffe000);
  const signBit = i32x4.splat(0x80000000);
  const rebias = i32x4.splat(112 << 23);
  const largestFinite = i32x4.splat(0x7bff << 13);
  const smallestNormal = f32x4.splat(6.103515625e-5);
  for (let at = start, to = target; at < end; at += 8, to += 16) {
    const half = v128.load16x4_s(at);
    const size = v128.and(i32x4.shl(half, 13), sizeBits);
    const rebiased = i32x4.add(i32x4.add(size, rebias), v128.and(i32x4.gt_s(size, largestFinite), rebias));
    // A subnormal s has come out as s / 2 + 2^-15, and for every normal this correction is the larger of the two.
    const corrected = f32x4.sub(f32x4.add(rebiased, rebiased), smallestNormal);
    v128.store(to, v128.or(i32x4.min_u(rebiased, corrected), v128.and(half, signBit)));
  }
}

/** Where `count` elements from number `first` on lie as float32: in place, or at `target` once widened. */
function asFloat32(format: i32, input: usize, first: i32, count: i32, target: usize): usize {
  if (format == 0) return input + first * 4;
  const start = input + first * 2;
  if (format == 1) widenFloat16(start, start + count * 2, target);
  else widenBfloat16(start, start + count * 2, target);
  return target;
}

function twoDoubles(at: usize): v128 {
  return f64x2.promote_low_f32x4(v128.load64_zero(at));
}

function sumOfWideCounts(v: v128): f64 {
  return <f64>(i64x2.extract_lane(v, 0) + i64x2.extract_lane(v, 1));
}

function addBlock(start: usize, count: i32, countsOnly: bool): void {
  // The last vector is filled up with NaNs, which no total but their own count sees.
  const padding = -count & 3;
  const end = start + (count + padding) * 4;
  memory.fill(start + count * 4, 0xff, padding * 4);
  if (!countsOnly) {
    if (padding == 0 && addFinite(start, end)) return;
    addMasked(start, end);
  }
  addNonFinite(start, end);
  add(NAN_COUNT, -padding);
}

export function reset(): void {
  memory.fill(TOTALS, 0, 9 * 8);
  setTotal(MIN, Infinity);
  setTotal(MAX, -Infinity);
}

/** Adds `count` elements at INPUT to the totals. `format` is 0 for float32, 1 for float16 and 2 for bfloat16. */
export function scan(format: i32, count: i32, countsOnly: bool): void {
  const width = format == 0 ? 4 : 2;
  const mask = format == 1 ? 0x7c007c00 : 0x7f807f80;
  for (let first = 0; first < count; first += BLOCK) {
    const length = min(BLOCK, count - first);
    const start = INPUT + first * width;
    const end = start + length * width;
    // These tests may read stale bytes past the end. A false alarm only costs the exact count below.
    if (countsOnly && !(format == 0 ? hasNonFiniteSum(start, end) : anyNonFinite(start, end, mask))) continue;
    addBlock(asFloat32(format, INPUT, first, length, WIDENED), length, countsOnly);
  }
}

/** How many of `count` elements at INPUT lie from `low` to `high`, compared in float64. */
export function countBetween(format: i32, count: i32, low: f64, high: f64): f64 {
  const lows = f64x2.splat(low);
  const highs = f64x2.splat(high);
  let inside = i64x2.splat(0);
  for (let first = 0; first < count; first += BLOCK) {
    const length = min(BLOCK, count - first);
    const start = asFloat32(format, INPUT, first, length, WIDENED);
    const end = start + length * 4;
    if (length & 1) store<f32>(end, NaN);
    for (let at = start; at < end; at += 8) {
      const x = twoDoubles(at);
      inside = i64x2.sub(inside, v128.and(f64x2.ge(x, lows), f64x2.le(x, highs)));
    }
  }
  return sumOfWideCounts(inside);
}

/** Adds the change from `count` elements at PREVIOUS to those at INPUT. Closeness is that of NumPy's `isclose`. */
export function addChange(format: i32, count: i32, rtol: f64, atol: f64): void {
  const relative = f64x2.splat(rtol);
  const absolute = f64x2.splat(atol);
  const infinity = f64x2.splat(Infinity);
  for (let first = 0; first < count; first += BLOCK) {
    const length = min(BLOCK, count - first);
    const current = asFloat32(format, INPUT, first, length, WIDENED);
    const previous = asFloat32(format, PREVIOUS, first, length, WIDENED_PREVIOUS);
    const bytes = <usize>length * 4;
    if (length & 1) {
      // A pair of zeros fills the last vector, and counts only as close.
      store<f32>(current + bytes, 0);
      store<f32>(previous + bytes, 0);
      add(CLOSE_COUNT, -1);
    }
    let differences = f64x2.splat(0);
    let sizes = differences;
    let close = i64x2.splat(0);
    for (let at: usize = 0; at < bytes; at += 8) {
      const x = twoDoubles(current + at);
      const p = twoDoubles(previous + at);
      const distance = f64x2.abs(f64x2.sub(x, p));
      const size = f64x2.abs(p);
      differences = f64x2.add(differences, distance);
      sizes = f64x2.add(sizes, size);
      const near = f64x2.le(distance, f64x2.add(absolute, f64x2.mul(relative, size)));
      close = i64x2.sub(close, v128.or(f64x2.eq(x, p), v128.and(near, f64x2.lt(size, infinity))));
    }
    add(DIFFERENCE_SUM, sumOfDoubles(differences));
    add(PREVIOUS_SUM, sumOfDoubles(sizes));
    add(CLOSE_COUNT, sumOfWideCounts(close));
  }
}

function largerLane(v: v128): f64 {
  return max<f64>(f64x2.extract_lane(v, 0), f64x2.extract_lane(v, 1));
}

/** Adds how `count` elements at INPUT differ from those at PREVIOUS, which lie there in their own format. */
export function addDifference(format: i32, count: i32, rtol: f64, atol: f64): void {
  const relative = f64x2.splat(rtol);
  const absolute = f64x2.splat(atol);
  const infinity = f64x2.splat(Infinity);
  const zero = f64x2.splat(0);
  for (let first = 0; first < count; first += BLOCK) {
    const length = min(BLOCK, count - first);
    const current = asFloat32(format, INPUT, first, length, WIDENED);
    const previous = asFloat32(format, PREVIOUS, first, length, WIDENED_PREVIOUS);
    const bytes = <usize>length * 4;
    if (length & 1) {
      store<f32>(current + bytes, 0);
      store<f32>(previous + bytes, 0);
      add(CLOSE_COUNT, -1);
    }
    let products = zero;
    let squares = zero;
    let otherSquares = zero;
    let close = zero;
    let unlike = zero;
    let largest = zero;
    let largestShare = zero;
    for (let at: usize = 0; at < bytes; at += 8) {
      const given = twoDoubles(current + at);
      const other = twoDoubles(previous + at);
      const finite = v128.and(f64x2.lt(f64x2.abs(given), infinity), f64x2.lt(f64x2.abs(other), infinity));
      const alike = v128.or(f64x2.eq(given, other), v128.and(f64x2.ne(given, given), f64x2.ne(other, other)));
      const comparable = v128.or(finite, alike);
      const x = v128.and(given, finite);
      const p = v128.and(other, finite);
      const distance = f64x2.abs(f64x2.sub(x, p));
      const size = f64x2.abs(p);
      products = f64x2.add(products, f64x2.mul(x, p));
      squares = f64x2.add(squares, f64x2.mul(x, x));
      otherSquares = f64x2.add(otherSquares, f64x2.mul(p, p));
      close = i64x2.sub(
        close,
        v128.and(comparable, f64x2.le(distance, f64x2.add(absolute, f64x2.mul(relative, size)))),
      );
      unlike = i64x2.sub(unlike, v128.not(comparable));
      largest = f64x2.pmax(largest, distance);
      largestShare = f64x2.pmax(largestShare, v128.and(f64x2.div(distance, size), f64x2.gt(size, zero)));
    }
    add(PRODUCT_SUM, sumOfDoubles(products));
    add(OWN_SQUARE_SUM, sumOfDoubles(squares));
    add(OTHER_SQUARE_SUM, sumOfDoubles(otherSquares));
    add(CLOSE_COUNT, sumOfWideCounts(close));
    add(UNLIKE_COUNT, sumOfWideCounts(unlike));
    setTotal(MAX, max<f64>(total(MAX), largerLane(largest)));
    setTotal(MIN, min<f64>(total(MIN), -largerLane(largestShare)));
  }
}
