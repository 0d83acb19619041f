/** The kernels that a library call can have run: those that need nothing but its arguments and its own weights. */
import { isOperator, type RecordedFrame } from '../../../run/graph';
import type { Abstract } from '../../interpret/values';
import { Evidence } from '../evidence';
import type { Op, Wire } from '../flow';
import { isExpressible, type Search } from '../search';

/** A region stops growing after this many kernels in a row that nothing ties to the call. */
const LONGEST_GAP = 6;
const LARGEST_REGION = 3000;
const MOST_FIXED_ANCESTORS = 32;
/** Old dumps do not name functions, so frames this close together count as one function's. */
const FUNCTION_LINES = 45;

export interface Member {
  readonly op: Op;
  readonly evidence: Evidence;
  /** The stack or the weights tie it to the call, and it does not repeat an ancestor, as the next call's nodes would. */
  readonly own: boolean;
  /** It reads weights of the layer that is called. */
  readonly weighted: boolean;
  /** It reads weights that the layer's attribute does not name. */
  readonly borrowed: boolean;
  readonly gap: number;
  /** The bits of its ancestors and of itself, by position in the region. */
  readonly lineage: bigint;
  readonly bit: bigint;
}

export interface Growth {
  /** Weights and carried values may be read although nothing names them as the call's. */
  readonly lenient: boolean;
  /** Only the rule's own node types, and only with the call's stack or weights. */
  readonly strict: boolean;
}

function sameFunction(a: RecordedFrame | undefined, b: RecordedFrame | undefined): boolean {
  if (!a || !b) return a === b;
  if (a.file !== b.file) return false;
  return a.definition && b.definition
    ? a.definition.line === b.definition.line
    : Math.abs(a.line - b.line) <= FUNCTION_LINES;
}

/** Equal for the nodes that one place in the library's code makes from the same weights. */
function workOf({ stacks }: Search, { node, operands }: Op, counts: (wire: Wire) => boolean = () => true): string {
  const weights = operands.filter(counts).flatMap(({ op }) => op.weights);
  return [stacks.signature(node), ...weights.map(({ name }) => name)].join(' ');
}

const isWeight = ({ base }: Wire): boolean => base.op.node.kind === 'weight';

/** What a call computes from weights and constants alone, such as a recurrent cell from its first state. */
function fixedAncestors(op: Op): Op[] {
  const found = new Set([op]);
  for (const { operands } of found) {
    for (const { op: source } of operands) {
      if (source.weights.length > 0 && isOperator(source.node) && found.size < MOST_FIXED_ANCESTORS) found.add(source);
    }
  }
  return [...found].slice(1);
}

/** Whether the called layer has no weight under its name, although the cell's other layers have theirs. */
function isWeightless({ weights, operation: { object, site } }: Search): boolean {
  const self = site.frame.function?.self;
  const layers = self?.kind === 'instance' ? [...self.attributes.values()].filter(({ kind }) => kind === 'object') : [];
  const hasOwn = (layer: Abstract): boolean => weights.heldBy(layer).size > 0;
  return object !== undefined && layers.includes(object) && !hasOwn(object) && layers.some(hasOwn);
}

/** Whether the call goes on after a member, in a kernel that needs a value which the region lacks. */
export function stopsShort(search: Search, region: readonly Member[], end: Member): boolean {
  const { stacks, operation } = search;
  const entry = stacks.entryFrame(end.op.node);
  const goesOn = (reader: Op): boolean =>
    isExpressible(reader) &&
    region.every(({ op }) => op !== reader) &&
    stacks.evidence(reader.node, operation) >= Evidence.Site &&
    sameFunction(entry, stacks.entryFrame(reader.node));
  const readers = entry ? end.op.outputs.flatMap((wire) => wire.readers).filter(goesOn) : [];
  if (readers.length === 0) return false;
  const done = ancestorsOf(region, end).flatMap(({ op }) => [op, ...fixedAncestors(op)]);
  const signatures = new Set(done.map(({ node }) => stacks.signature(node)));
  return readers.some(({ node }) => !signatures.has(stacks.signature(node)));
}

export function growRegion(search: Search, given: readonly Wire[], seeds: readonly Op[], growth: Growth): Member[] {
  const { stacks, operation, weights, rule, dialect } = search;
  const available = new Set(given);
  const members = new Map<Op, Member>();
  const bitsBySignature = new Map<string, bigint>();
  const queue = [...new Set([...seeds, ...given.flatMap((wire) => wire.readers)])];
  const queued = new Set(queue);
  const takesAnyPass = growth.lenient || given.some(({ op }) => op.node.pass !== 'forward');
  let entry: { frame?: RecordedFrame } | undefined;
  while (queue.length && members.size < LARGEST_REGION) {
    const op = queue.sort((a, b) => b.id - a.id).pop() as Op;
    if (!isExpressible(op) || (op.node.pass !== 'forward' && !takesAnyPass)) continue;
    const parents = op.operands.flatMap((operand) => members.get(operand.base.op) ?? []);
    const outside = op.operands.filter((operand) => !available.has(operand.base) && !members.has(operand.base.op));
    const read = outside.flatMap((operand) => operand.op.weights);
    const isOwn = search.isOwn(op);
    if (isOwn === false) continue;
    const weighted = read.some((weight) => isOwn ?? weights.owns(operation.object, weight));
    const borrowed = !isOwn && read.some((weight) => !weights.owns(operation.object, weight));
    let evidence = stacks.evidence(op.node, operation);
    if (outside.some((operand) => !operand.op.fixed && !(operand.isCarried && evidence >= Evidence.Site))) continue;
    if (evidence === Evidence.Elsewhere && !weighted && !growth.lenient) continue;
    if (borrowed && !weighted && !(growth.lenient && (evidence >= Evidence.Site || !growth.strict))) continue;
    if (borrowed && !weighted && isWeightless(search)) continue;

    // Cells in one list, and calls on one line of an old dump, share a site. The function that they enter differs.
    if (evidence >= Evidence.Site && operation.name) {
      entry ??= { frame: stacks.entryFrame(op.node) };
      const alone = !entry.frame && members.size > 0 && op.node.stacks[0]?.[0]?.column === undefined;
      if (alone || (op.node.stacks.length === 1 && !sameFunction(entry.frame, stacks.entryFrame(op.node))))
        evidence = Evidence.Foreign;
    }
    const ancestors = parents.reduce((bits, parent) => bits | parent.lineage, 0n);
    const signature = workOf(search, op);
    const repeats = Boolean((bitsBySignature.get(signature) ?? 0n) & ancestors);
    const tied = weighted || evidence >= Evidence.Callee;
    if (growth.strict) {
      const adapts = dialect.isAdapter(op.node.type) && evidence >= Evidence.None;
      const again = repeats || parents.some((parent) => parent.op.node.type === op.node.type);
      if (adapts ? repeats && op.node.stacks.length > 0 : again || !tied || !rule?.types?.includes(op.node.type))
        continue;
    }
    const own = tied && !repeats;
    const gap = own ? 0 : 1 + Math.min(...parents.map((parent) => parent.gap), parents.length ? Infinity : 0);
    if (gap > LONGEST_GAP) continue;
    const bit = 1n << BigInt(members.size);
    members.set(op, {
      op,
      evidence,
      own,
      weighted: weighted && !repeats,
      borrowed: borrowed && !weighted,
      gap,
      lineage: ancestors | bit,
      bit,
    });
    const folded = fixedAncestors(op).flatMap((source) => [workOf(search, source), workOf(search, source, isWeight)]);
    for (const done of [signature, ...folded]) bitsBySignature.set(done, (bitsBySignature.get(done) ?? 0n) | bit);
    for (const reader of op.outputs.flatMap((wire) => wire.readers)) {
      if (!queued.has(reader)) queue.push(reader);
      queued.add(reader);
    }
  }
  return [...members.values()];
}

export const ancestorsOf = (region: readonly Member[], end: Member): Member[] =>
  region.filter(({ bit }) => end.lineage & bit);
