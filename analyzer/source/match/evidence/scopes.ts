/**
 * Tests a node's scope, and the names of its weights, against the cells that the interpreter believes to be running.
 * This keeps one instance of a class from taking the nodes of another.
 */
import { memoised } from '../../../common/collections';
import type { GraphNode } from '../../../run/graph';
import type { Journal } from '../../interpret/journal';
import type { Abstract, Frame, Operation, Owned, Site } from '../../interpret/model';
import { lastName, nameIn } from '../../interpret/values';
import type { Op } from '../flow';
import type { DumpedCall } from '../search';

type Scope = GraphNode['scope'];

/** One cell on the way to an operation. The layer that the operation calls has no frame. */
interface Level {
  readonly frame?: Frame;
  readonly className?: string;
  /** The attribute paths from the level before. */
  readonly paths: readonly string[][];
  /** It may lie further in than its paths say. */
  readonly isLoose: boolean;
}

/** The part of a scope, or of a weight's name, that stands for a running cell. */
type Prefix = readonly [Frame, string];

const LONGEST_PATH = 8;

/** The attribute paths from a cell to an object, or nothing if another cell holds it as well. */
function pathsFrom(cell: Abstract, object: Owned, depth = 0): string[][] | undefined {
  if (object === cell) return [[]];
  if (depth > LONGEST_PATH || (object.kind === 'instance' && object.owners.length === 0)) return undefined;
  const each = object.owners.map((held) =>
    pathsFrom(cell, held.owner, depth + 1)?.map((path) => [...path, nameIn(held)]),
  );
  return each.every((paths) => paths !== undefined) ? each.flat() : undefined;
}

/** Innermost first, from the layer that is called, if any. */
function runningCells(site: Site, callMethod: string, layer?: Owned): { cell: Owned; frame?: Frame }[] {
  const cells: { cell: Owned; frame?: Frame }[] = layer ? [{ cell: layer }] : [];
  for (let frame: Frame | undefined = site.frame; frame?.function; frame = frame.calledAt?.frame) {
    const { self, definition } = frame.function;
    if (self?.kind !== 'instance' || definition.name !== callMethod) continue;
    if (cells.at(-1)?.cell === self) cells.pop();
    cells.push({ cell: self, frame });
  }
  return cells;
}

const classNameOf = (cell: Owned): string | undefined =>
  cell.kind === 'instance' ? cell.class.name : cell.kind === 'object' ? lastName(cell.path) : undefined;

const standsAt = (path: readonly string[], names: readonly string[], start: number): boolean =>
  start >= 0 &&
  start + path.length <= names.length &&
  path.every((name, i) => name === '*' || name === names[start + i]);

const classesIn = memoised(
  (ops: readonly Op[]) => new Set(ops.flatMap(({ node }) => node.scope.map((one) => one.className))),
);

export class Scopes {
  /** What each running cell's nodes have had so far. */
  private readonly scopes = new Map<Frame, string>();
  private readonly weightNames = new Map<Frame, string>();
  private readonly levelsOf = memoised((operation: Operation) =>
    [true, false].map((inLayer) => this.levels(operation, inLayer)),
  );

  constructor(
    private readonly context: DumpedCall,
    private readonly journal: Journal,
  ) {}

  /** Whether a node is the operation's. Absent where neither its scope nor its weights tell. */
  verdict(op: Op, operation: Operation): boolean | undefined {
    // Cells can share weights, so these only keep a guess in check.
    const isAnothers = ([frame, name]: Prefix): boolean => (this.weightNames.get(frame) ?? name) !== name;
    if (operation.site.frame.machine.trials > 0 && this.weightPrefixes(op, operation).some(isAnothers)) return false;
    const levels = this.scopeLevels(op.node, operation);
    if (levels.length === 0) return undefined;
    if (!this.fit(levels, this.scopeOf(op.node))) return false;
    const isExact = ({ paths, isLoose }: Level): boolean => !isLoose && !paths.flat().includes('*');
    return (!levels.at(-1)?.frame && !levels[0]?.isLoose && levels.slice(1).every(isExact)) || undefined;
  }

  bind(op: Op, operation: Operation): void {
    const note = (known: Map<Frame, string>, prefixes: readonly Prefix[] = []): void => {
      for (const [frame, prefix] of prefixes.filter(([one]) => !known.has(one))) {
        known.set(frame, prefix);
        this.journal.onUndo(() => known.delete(frame));
      }
    };
    note(this.scopes, this.fit(this.scopeLevels(op.node, operation), this.scopeOf(op.node)));
    note(this.weightNames, this.weightPrefixes(op, operation));
  }

  /** Outermost first, for as far out as each is known to hold the next. `inLayer` adds the object that is called. */
  private levels({ object, site }: Operation, inLayer: boolean): Level[] {
    const { callMethod, wrappedName = '' } = this.context.dialect;
    const layer = inLayer && (object?.kind === 'object' || object?.kind === 'unknown') ? object : undefined;
    if (inLayer && !layer) return [];
    const cells = runningCells(site, callMethod, layer);
    const levels: Level[] = [];
    for (const [i, { cell, frame }] of cells.entries()) {
      const holder = cells[i + 1]?.cell;
      const paths = (holder && pathsFrom(holder, cell)) ?? [];
      const isLoose = cell.kind === 'unknown' || (cell.kind === 'instance' && Boolean(cell.isDiscovered));
      const isHeld = paths.length > 0 && !paths.flat().includes(wrappedName);
      levels.unshift({ frame, className: classNameOf(cell), isLoose, paths: isHeld ? paths : [[]] });
      if (!isHeld && !isLoose) break;
    }
    return levels;
  }

  /** Only the levels that the graph has scopes for. */
  private scopeLevels(node: GraphNode, operation: Operation): Level[] {
    const { stacks, flow } = this.context;
    if (node.scope.length === 0 || !stacks.isUnshared(node)) return [];
    const all = this.levelsOf(operation)[node.stacks[0]?.[0]?.library ? 0 : 1] ?? [];
    const levels = all.slice(
      all.findLastIndex(({ className }) => className && !classesIn(flow.ops).has(className)) + 1,
    );
    return levels.some(({ frame }) => frame) ? levels : [];
  }

  /** A cell that the framework has wrapped keeps the wrapper's name. */
  private scopeOf({ scope }: GraphNode): Scope {
    const { wrappedName } = this.context.dialect;
    return scope.flatMap(({ name, className }, i) =>
      scope[i + 1]?.name === wrappedName
        ? []
        : { name: name === wrappedName ? (scope[i - 1]?.name ?? name) : name, className },
    );
  }

  /** Lays the levels along a scope from `start` on, if they fit. The first may stand anywhere. */
  private fit([level, ...inner]: readonly Level[], scope: Scope, start?: number): Prefix[] | undefined {
    if (!level) return [];
    const { frame, className, paths, isLoose } = level;
    const names = scope.map(({ name }) => name);
    const firsts =
      start === undefined
        ? [0]
        : paths.filter((path) => standsAt(path, names, start)).map(({ length }) => start + length);
    for (const first of firsts) {
      for (let end = first; end <= (isLoose || start === undefined ? scope.length : first); end++) {
        if (className && (end === start || scope[end - 1]?.className !== className)) continue;
        const prefix = names.slice(0, end).join('/');
        const rest = frame && (this.scopes.get(frame) ?? prefix) !== prefix ? undefined : this.fit(inner, scope, end);
        if (rest) return frame ? [[frame, prefix], ...rest] : rest;
      }
    }
    return undefined;
  }

  /** Takes the paths of the levels off the end of the name of a layer's weight, for as long as they are there. */
  private weightPrefixes({ operands, node }: Op, operation: Operation): Prefix[] {
    const weight = operands.find(({ op }) => op.weights.length === 1)?.op.weights[0];
    if (!weight || !this.context.dialect.namesWeights || !this.context.stacks.isUnshared(node)) return [];
    let names = weight.name.split('.').slice(0, -1);
    const prefixes: Prefix[] = [];
    for (const { frame, paths, isLoose } of this.levelsOf(operation)[0]?.toReversed() ?? []) {
      if (frame) prefixes.push([frame, names.join('.')]);
      const path = paths.find((one) => one.length > 0 && standsAt(one, names, names.length - one.length));
      if (!path || (isLoose && path.at(-1) === '*')) break;
      names = names.slice(0, -path.length);
    }
    return prefixes;
  }
}
