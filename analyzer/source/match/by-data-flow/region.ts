/** The kernels that a library call can have run: those that need nothing but its arguments and its own weights. */
import { isOperator, type RecordedFrame } from '../../../run/graph';
import type { Abstract } from '../../interpret/model';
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

/** What ties a kernel to the call, before the other members are considered. */
type Ties = Pick<Member, 'evidence' | 'weighted' | 'borrowed'>;

/** Absent if the kernel cannot be the call's. `outside` holds its operands that are neither arguments nor the region's. */
function tiesOf(search: Search, op: Op, outside: readonly Wire[], { lenient, strict }: Growth): Ties | undefined {
  const { stacks, operation, weights } = search;
  const isOwn = search.isOwn(op);
  if (isOwn === false) return undefined;
  const evidence = stacks.evidence(op.node, operation);
  if (outside.some((operand) => !operand.op.fixed && !(operand.isCarried && evidence >= Evidence.Site)))
    return undefined;
  const read = outside.flatMap((operand) => operand.op.weights);
  if (read.some((weight) => isOwn ?? weights.owns(operation.object, weight)))
    return { evidence, weighted: true, borrowed: false };
  if (evidence === Evidence.Elsewhere && !lenient) return undefined;
  const borrowed = read.length > 0;
  const mayBorrow = lenient && (evidence >= Evidence.Site || !strict);
  return borrowed && (!mayBorrow || isWeightless(search)) ? undefined : { evidence, weighted: false, borrowed };
}

class Region {
  readonly members = new Map<Op, Member>();
  /** The members that have done each piece of work, as bits. */
  private readonly doers = new Map<string, bigint>();
  /** The library function that the call's first kernel lies in. */
  private entry?: { frame?: RecordedFrame };

  constructor(
    private readonly search: Search,
    private readonly given: ReadonlySet<Wire>,
    private readonly growth: Growth,
  ) {}

  /** Whether the kernel became a member. */
  offer(op: Op): boolean {
    const { search, members } = this;
    const outside = op.operands.filter(({ base }) => !this.given.has(base) && !members.has(base.op));
    const ties = tiesOf(search, op, outside, this.growth);
    if (!ties) return false;
    const { weighted, borrowed } = ties;
    const evidence = ties.evidence >= Evidence.Site && this.isOfOtherCall(op) ? Evidence.Foreign : ties.evidence;
    const parents = op.operands.flatMap(({ base }) => members.get(base.op) ?? []);
    const ancestors = parents.reduce((bits, parent) => bits | parent.lineage, 0n);
    const work = workOf(search, op);
    const repeats = Boolean((this.doers.get(work) ?? 0n) & ancestors);
    const own = (weighted || evidence >= Evidence.Callee) && !repeats;
    const gap = own ? 0 : 1 + Math.min(...parents.map((parent) => parent.gap), parents.length ? Infinity : 0);
    const bit = 1n << BigInt(members.size);
    const member = { op, evidence, own, weighted: weighted && !repeats, borrowed, gap, lineage: ancestors | bit, bit };
    if (gap > LONGEST_GAP || (this.growth.strict && !this.fitsLayer(member, parents, repeats))) return false;
    members.set(op, member);
    const folded = fixedAncestors(op).flatMap((source) => [workOf(search, source), workOf(search, source, isWeight)]);
    for (const done of [work, ...folded]) this.doers.set(done, (this.doers.get(done) ?? 0n) | bit);
    return true;
  }

  /** Cells in one list, and calls on one line of an old dump, share a site. The function that they enter differs. */
  private isOfOtherCall({ node }: Op): boolean {
    const { stacks, operation } = this.search;
    if (!operation.name) return false;
    const { frame } = (this.entry ??= { frame: stacks.entryFrame(node) });
    const isAlone = !frame && this.members.size > 0 && node.stacks[0]?.[0]?.column === undefined;
    return isAlone || (node.stacks.length === 1 && !sameFunction(frame, stacks.entryFrame(node)));
  }

  /** A plain layer has adapters, and kernels of its rule's types, no two of which follow each other. */
  private fitsLayer({ op: { node }, evidence, own }: Member, parents: readonly Member[], repeats: boolean): boolean {
    const { dialect, rule } = this.search;
    if (dialect.isAdapter(node.type) && evidence >= Evidence.None) return !repeats || node.stacks.length === 0;
    return own && Boolean(rule?.types?.includes(node.type)) && parents.every(({ op }) => op.node.type !== node.type);
  }
}

export function growRegion(search: Search, given: readonly Wire[], seeds: readonly Op[], growth: Growth): Member[] {
  const region = new Region(search, new Set(given), growth);
  const queue = [...new Set([...seeds, ...given.flatMap((wire) => wire.readers)])];
  const queued = new Set(queue);
  const takesAnyPass = growth.lenient || given.some(({ op }) => op.node.pass !== 'forward');
  while (queue.length && region.members.size < LARGEST_REGION) {
    const op = queue.sort((a, b) => b.id - a.id).pop() as Op;
    if (!isExpressible(op) || (op.node.pass !== 'forward' && !takesAnyPass) || !region.offer(op)) continue;
    for (const reader of op.outputs.flatMap((wire) => wire.readers)) {
      if (!queued.has(reader)) queue.push(reader);
      queued.add(reader);
    }
  }
  return [...region.members.values()];
}

export const ancestorsOf = (region: readonly Member[], end: Member): Member[] =>
  region.filter(({ bit }) => end.lineage & bit);
