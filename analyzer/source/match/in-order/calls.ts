/**
 * Finds a library call's nodes in a verbatim graph. They are the next ones that were made at its line, so the only
 * question is where the call ends and another on the same line begins.
 */
import type { ResultItem } from '../../../run/dialect';
import { isOperator, type RecordedFrame } from '../../../run/graph';
import type { Operation, Option, Traced, Use } from '../../interpret/model';
import { argumentLeaves, keyText, lastName } from '../../interpret/values';
import { Cost } from '../costs';
import { Evidence, plainName } from '../evidence';
import { admits } from '../evidence/descent';
import type { Op, Wire } from '../flow';
import type { Search } from '../search';

const MOST_CALLS = 4;
const MOST_RESULTS = 16;
/** A function's public name is on one of its first few frames. */
const NAMING_FRAMES = 4;

const isMade = ({ node }: Op): boolean => (isOperator(node) || node.kind === 'constant') && node.stacks.length > 0;
const nameOf = (frame: RecordedFrame | undefined): string => frame?.definition?.name ?? '';

/** The ops that were made at the call's line, from the first that no earlier call has used up. */
export function atSite(search: Search): Op[] {
  const ops = runFrom(search, search.reached);
  const isOwn = ({ node }: Op): boolean => search.stacks.evidence(node, search.operation) === Evidence.Chain;
  if (ops.length === 0 || ops.some(isOwn)) return ops;
  // Library code may have run the same line earlier, under other callers.
  const own = search.flow.ops
    .slice(search.reached)
    .find((op) => isMade(op) && op.node.pass !== 'backward' && isOwn(op) && !search.isClaimed(op));
  return own ? runFrom(search, own.id) : ops;
}

function runFrom(search: Search, start: number): Op[] {
  const ops: Op[] = [];
  for (const op of search.flow.ops.slice(start)) {
    if (!isMade(op) || op.node.pass === 'backward') continue;
    const isHere = search.stacks.evidence(op.node, search.operation) >= Evidence.Site;
    if (isHere && !search.isClaimed(op)) ops.push(op);
    else if (ops.length > 0) break;
  }
  return ops;
}

/** All the ops of one call of a layer lie in one name scope, which is named after the layer. */
function leavesScope({ object }: Operation, { node: first }: Op, { node }: Op): boolean {
  if (object?.kind !== 'object') return false;
  const given = object.keywords.get('name');
  const name = given ? keyText(given) : lastName(object.path).toLowerCase();
  const depth = first.scope.findIndex((scope) => scope.name.replace(/(_\d+)+$/, '') === name);
  const own = first.scope.slice(0, Math.max(depth, 0) + 1);
  return own.some((scope, i) => i < node.scope.length && scope.name !== node.scope[i]?.name);
}

/** Whether `op` seems to begin another call than the one that began with `first` and has come to `previous`. */
function beginsCall({ stacks, operation, dialect }: Search, first: Op, previous: Op, op: Op): boolean {
  const [before, now] = [stacks.entered(previous.node, operation.site), stacks.entered(op.node, operation.site)];
  const depths = [before, now].map((frames) => frames.findIndex((frame) => nameOf(frame) === dialect.callMethod));
  const differ = (i: number): boolean => before[i]?.file !== now[i]?.file || nameOf(before[i]) !== nameOf(now[i]);
  if (differ(0)) return true;
  // A call that is given a function may run it in a loop, and so make the same ops again.
  if (!operation.object && argumentLeaves(operation).some(({ kind }) => kind === 'function')) return false;
  const repeatsFirst = stacks.signature(op.node) === stacks.signature(first.node);
  if (Math.max(...depths) < 0) return repeatsFirst;
  if (leavesScope(operation, first, op)) return true;
  // A layer's code runs forwards, and each call of a layer has a name scope of its own.
  const fork = before.findIndex((frame, i) => differ(i) || frame.line !== now[i]?.line);
  const isFlat = now.filter((frame) => nameOf(frame) === dialect.callMethod).length === 1;
  const goesBack =
    (isFlat && repeatsFirst) ||
    (fork >= 0 && fork <= Math.max(...depths) && (differ(fork) || now[fork]!.line < before[fork]!.line));
  const scopes = [previous, op].map(({ node }) => node.scope.map(({ name }) => name));
  return goesBack && scopes[0]!.some((name, i) => i < scopes[1]!.length && name !== scopes[1]![i]);
}

/** Whether the code that made these ops bears the callee's name. A call that makes nothing must not take the next one's. */
function bearsName({ stacks, dialect, rule, operation: { name, object, site } }: Search, ops: readonly Op[]): boolean {
  const isCallersOwn = ({ node }: Op): boolean => stacks.entered(node, site).some(({ library }) => !library);
  if (ops.some((op) => rule?.types?.includes(op.node.type) || isCallersOwn(op))) return true;
  const method = object?.kind === 'unknown' ? object.owners.at(-1)?.name : undefined;
  const frames = ops.flatMap(({ node }) =>
    stacks.entered(node, site).slice(0, object?.kind === 'object' ? undefined : NAMING_FRAMES),
  );
  if (object?.kind === 'object') {
    const words = lastName(object.path).match(/[A-Z]{3,}(?![a-z])|[A-Z][A-Za-z][a-z]+/g) ?? [''];
    const places = new Set(
      frames.map((frame) => `${frame.file.replace(/.*[\\/]/, '')} ${nameOf(frame)}`.toLowerCase()),
    );
    const isContainer = ops.some(
      ({ node }) => stacks.entered(node, site).filter((frame) => nameOf(frame) === dialect.callMethod).length > 1,
    );
    return isContainer || [...places].some((place) => words.some((word) => place.includes(word.toLowerCase())));
  }
  const wanted = plainName(method ?? name);
  const names = [...frames.map(nameOf), ...ops.map(({ node }) => node.type)].map(plainName).filter(Boolean);
  return names.some((found) => (object && found === 'call') || (wanted !== '' && found.includes(wanted)));
}

/** How the ops use the call's arguments. Absent if they also read a tensor that the call was not given. */
function usesOf(search: Search, ops: readonly Op[]): Map<Traced, Use> | undefined {
  const inside = new Set(ops);
  const operands = ops.flatMap((op) => op.operands).filter(({ op }) => !inside.has(op));
  const uses = new Map<Traced, Use>();
  const explained = new Set<Wire>();
  for (const tensor of new Set(search.tensors)) {
    const readOf = (option: Option): Wire[] => operands.filter(({ base }) => search.wiresOf(option).includes(base));
    const fitting = tensor.options.filter((option) => readOf(option).length > 0);
    const reads = fitting.length ? fitting.flatMap(readOf) : operands.filter((wire) => admits(tensor, wire, true));
    for (const wire of reads) explained.add(wire);
    const rivals = search.tensors.filter(({ open }) => open === tensor.open).length;
    const isSole = tensor.open === 'weight' && rivals === 1 && new Set(reads.map(({ base }) => base)).size === 1;
    if (fitting.length) uses.set(tensor, { fitting: new Set(fitting), operand: reads[0] });
    else if (isSole) uses.set(tensor, { operand: reads[0], exact: true });
  }
  const { args, keywords, object } = search.operation;
  const isOpaque =
    object?.kind === 'unknown' ||
    [...args, ...keywords.values()].some((arg) => arg.kind === 'function' || (arg.kind === 'sequence' && arg.open));
  return isOpaque || operands.every((wire) => wire.op.fixed || wire.isCarried || explained.has(wire))
    ? uses
    : undefined;
}

/** What the ops hand on: the results that the user's later code reads or else, as a rule, the last. */
function resultsOf({ flow }: Search, ops: readonly Op[]): Wire[] {
  const inside = new Set(ops);
  const isRead = (wire: Wire): boolean =>
    [...wire.base.readers, ...wire.base.views].some(
      (reader) => !inside.has(reader) && reader.node.pass !== 'backward' && reader.operands.includes(wire),
    );
  const last = ops.at(-1)!;
  const wires = ops.flatMap((op) => (op.node.outputs.length && (op === last || isOperator(op.node)) ? op.outputs : []));
  const returned = flow.call.runs[0]?.graph.results ?? [];
  const read = wires.filter(
    (wire) => isRead(wire) || returned.some(({ node, slot }) => node === wire.op.node && slot === wire.slot),
  );
  return read.length ? read : [(last.node.overwrites.length ? last.operands : last.outputs)[0]!];
}

/** The node of a reshape, last, and those that it made for its settings. None if the call made no node. */
export function viewInOrder(search: Search): Op[] {
  const candidates = atSite(search);
  const ops = candidates.slice(0, candidates.findIndex(({ node }) => node.kind === 'view') + 1);
  const needed = new Set(ops.slice(-1));
  for (const { operands } of needed) for (const { op } of operands) if (ops.includes(op)) needed.add(op);
  return needed.size === ops.length && bearsName(search, ops.slice(-1)) ? ops : [];
}

/** The item of a tuple that a call returns: the last of the call's ops that is of the item's kind. */
export function itemInOrder(call: Option, { madeBy, from }: ResultItem): Option[] {
  const isItem = ({ node, operands }: Op): boolean =>
    madeBy.includes(node.type) && (!from || operands.every(({ op }) => op.node.type === from));
  const wire = call.ops.findLast(isItem)?.outputs[0];
  return wire ? [{ ...call, held: { wire, shape: wire.shape }, isOneOf: false }] : [];
}

export function matchInOrder(search: Search): Option[] {
  const candidates = atSite(search);
  const [first] = candidates;
  if (!first) return [];
  const ends = [...candidates.keys()].filter(
    (i) => i > 0 && beginsCall(search, first, candidates[i - 1]!, candidates[i]!),
  );
  const stretches = [...new Set([...ends.slice(0, MOST_CALLS), candidates.length])].flatMap((end) => {
    const ops = candidates.slice(0, end);
    const uses = usesOf(search, ops);
    return uses ? [{ ops, uses }] : [];
  });
  // A call that has yet to read one of its arguments is not over.
  const entry = (op: Op): string => nameOf(search.stacks.entered(op.node, search.operation.site)[0]);
  const own = stretches.filter(({ ops }) => ops.every((op) => entry(op) === entry(first)));
  const best = own.find(({ uses }) => uses.size === own.at(-1)?.uses.size);
  return own.flatMap(({ ops, uses }) => {
    const results = resultsOf(search, ops).slice(-MOST_RESULTS);
    const isBest = ops === best?.ops && bearsName(search, ops);
    return results.map((wire): Option => {
      const sure = isBest && wire === results.at(-1);
      const held = { wire: wire.base, shape: wire.shape };
      return { held, ops, uses, cost: sure ? 0 : Cost.otherResult, sure, onSite: true, isOneOf: results.length > 1 };
    });
  });
}
