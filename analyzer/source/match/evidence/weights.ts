/** Which weights belong to an object. A weight is named after the attributes that lead to it. */
import type { GraphNode } from '../../../run/graph';
import type { Abstract, Owned } from '../../interpret/model';
import { nameIn } from '../../interpret/values';
import type { Flow, Wire } from '../flow';

const MOST_PATHS = 16;
const LONGEST_PATH = 24;
const NO_NAMES: ReadonlySet<string> = new Set();

/** The attribute paths that lead to an object, each innermost name first. */
function pathsOf(object: Owned, seen: readonly Owned[] = []): string[][] {
  if (object.owners.length === 0 || seen.includes(object) || seen.length > LONGEST_PATH) return [[]];
  const paths = object.owners
    .slice(0, 4)
    .flatMap((held) => pathsOf(held.owner, [...seen, object]).map((path) => [nameIn(held), ...path]));
  return paths.slice(0, MOST_PATHS);
}

/** An optimizer's state is named after the weights too, but the forward pass does not read it. */
const isRead = (flow: Flow, wire: Wire): boolean =>
  wire.readers.some(({ node }) => node.pass === 'forward') || flow.isResult(wire);

export class Weights {
  private readonly all = new Map<string, { wire: Wire; parts: string[] }>();
  private readonly known = new WeakMap<Owned, Set<string>>();

  /** Where the names of weights are not those of attributes, no object is known to own any. */
  constructor(flow: Flow, areNamed: boolean, counts = (wire: Wire): boolean => isRead(flow, wire)) {
    if (!areNamed) return;
    for (const {
      node,
      outputs: [wire],
    } of flow.ops) {
      if (node.kind === 'weight' && wire && counts(wire) && !this.all.has(node.name)) {
        this.all.set(node.name, { wire, parts: node.name.split('.').reverse() });
      }
    }
  }

  wires(): Wire[] {
    return [...this.all.values()].map(({ wire }) => wire);
  }

  /** The weights that an object may be. */
  named(object: Owned): Wire[] {
    const given = object.kind === 'object' ? (object.keywords.get('name') ?? object.args[1]) : undefined;
    const alias = given?.kind === 'constant' ? String(given.value) : undefined;
    const paths = pathsOf(object).flatMap((path) => (alias ? [path, [alias, ...path.slice(1)]] : [path]));
    // An item of something unknown is more likely a cell or a number than any weight.
    const telling = paths.filter(([name]) => object.kind !== 'unknown' || name !== '*');
    return this.best(telling, () => [0]).flatMap((name) => this.all.get(name)?.wire ?? []);
  }

  /** Whether a layer holds a weight, however deep. */
  owns(layer: Abstract | undefined, weight: GraphNode): boolean {
    return this.heldBy(layer).has(weight.name);
  }

  /** The names of the weights that a layer holds. */
  heldBy(layer: Abstract | undefined): ReadonlySet<string> {
    if (!layer || !('owners' in layer)) return NO_NAMES;
    const names = this.known.get(layer) ?? new Set(this.best(pathsOf(layer), (parts) => [...parts.keys()].slice(1)));
    this.known.set(layer, names);
    return names;
  }

  /** The weights whose names share the longest run with the end of a path. Wrappers add prefixes that we cannot know. */
  private best(paths: readonly string[][], offsets: (parts: string[]) => number[]): string[] {
    let [longest, names] = [1, [] as string[]];
    for (const [name, { parts }] of this.all) {
      let length = 0;
      for (const offset of offsets(parts)) {
        for (const path of paths) {
          const stop = path.findIndex(
            (part, i) => part !== parts[offset + i] && !(part === '*' && offset + i < parts.length),
          );
          length = Math.max(length, stop < 0 ? path.length : stop);
        }
      }
      if (length > longest) [longest, names] = [length, []];
      if (length === longest) names.push(name);
    }
    return names;
  }
}
