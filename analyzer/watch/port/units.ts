/** The weights of a step, grouped into the layers that own them, in the order in which the data meets them. */
import { ensure, memoised } from '../../common/collections';
import { type Graph, type GraphNode, type LayerCall, typeOf } from '../../run/graph';
import type { GraphRun, Launch, Step } from '../../run/run';
import { isFloat } from '../../tensor/dtype';
import type { Shape } from '../../tensor/types';
import { readersOf } from './operators';

const ROLES = Object.entries({
  weight: /^(weight|kernel|gamma|scale|embedding_table|embeddings|depthwise_kernel|w)$/,
  bias: /^(bias|beta|b)$/,
  mean: /^(running|moving)_mean$/,
  variance: /^(running_var|moving_variance)$/,
});

export interface Weight {
  readonly name: string;
  /** `weight`, `bias`, `mean` or `variance`. A weight that is none of those stands alone, as a `weight`. */
  readonly role: string;
  readonly run: GraphRun;
  readonly node: GraphNode;
  readonly shape: Shape;
}

export interface Unit {
  /** Such as `layer1.0.conv1`. */
  readonly name: string;
  readonly weights: Weight[];
  /** The longest row of other units that leads to it. */
  depth: number;
  /** The deepest of the units whose results reach it directly. */
  parents: readonly Unit[];
}

/** Without the eager operators in a dump of TensorFlow's, which are mostly those that make its data and its variables. */
export const runsOf = (step: Step): GraphRun[] =>
  step.calls
    .flatMap(({ runs }) => runs)
    .filter(({ graph }) => graph.eager ?? !(graph.isEager || graph.name.includes('initialize_variables')));

/** TensorFlow's graphs leave shapes to their values. */
export function shapeOf({ run, node }: Launch): Shape {
  const declared = typeOf({ node, slot: 0 }).shape;
  const reading = declared ? undefined : run.output({ node, slot: 0 });
  return declared ?? (reading && reading.kind !== 'missing' ? reading.shape : []);
}

export const mainWeight = ({ weights }: Unit): Weight => weights.find(({ role }) => role === 'weight') ?? weights[0]!;

function splitName(name: string): { owner: string; role: string } {
  const [, owner = '', last = ''] = /^(?:(.*)[./])?([^./]*)$/s.exec(name) ?? [];
  const role = ROLES.find(([, names]) => names.test(last))?.[0];
  return role ? { owner, role } : { owner: name, role: 'weight' };
}

/** Metrics and optimizers have variables too. */
function isOfModel({ graph }: GraphRun, node: GraphNode): boolean {
  const port = { node, slot: 0 };
  if (node.kind !== 'weight' || !isFloat(typeOf(port).dtype ?? 'float32')) return false;
  const readers = readersOf(node);
  if (!graph.eager)
    return readers.some((reader) => !/^Assign/.test(reader.type)) && !/(^|\/)(total|count)$/.test(node.name);
  return graph.eager.gradientOf(port) !== undefined || readers.some(({ scope }) => scope.length > 0);
}

const deepest = (units: readonly Unit[]): Unit[] => {
  const most = Math.max(...units.map(({ depth }) => depth));
  return [...new Set(units)].filter(({ depth }) => depth === most);
};

export function unitsOf(step: Step): Unit[] {
  const units = new Map<string, Unit>();
  const placed = new Set<Unit>();
  for (const run of runsOf(step)) {
    const used = new Map<GraphNode, Unit[]>();
    for (const node of run.graph.nodes.filter((one) => isOfModel(run, one))) {
      const { owner, role } = splitName(node.name);
      const isTaken = units.get(owner)?.weights.some((one) => one.role === role && one.name !== node.name);
      const name = isTaken ? node.name : owner;
      const unit = ensure(units, name, (): Unit => ({ name, weights: [], depth: 0, parents: [] }));
      const shape = shapeOf({ run, node });
      if (unit.weights.every((one) => one.name !== node.name))
        unit.weights.push({ name: node.name, role, run, node, shape });
      for (const reader of readersOf(node)) ensure(used, reader, (): Unit[] => []).push(unit);
    }
    const above = new Map<GraphNode, Unit[]>();
    for (const node of run.graph.nodes.filter(({ pass }) => pass === 'forward')) {
      const parents = deepest(node.operands.flatMap((port) => above.get(port.node) ?? []));
      const own = used.get(node) ?? [];
      for (const unit of own) {
        const others = parents.filter((parent) => parent !== unit);
        const depth = (others[0]?.depth ?? -1) + 1;
        // A layer may first work on a weight alone, and only then meet its input.
        if (!placed.has(unit) || (unit.parents.length === 0 && others.length > 0 && isLatest(unit, placed)))
          Object.assign(unit, { depth, parents: others });
        placed.add(unit);
      }
      above.set(node, deepest([...parents, ...own]));
    }
  }
  return [...placed];
}

const isLatest = (unit: Unit, placed: ReadonlySet<Unit>): boolean => [...placed].at(-1) === unit;

const layersByNode = memoised(
  ({ eager }: Graph) => new Map(eager?.layers.flatMap((layer) => layer.nodes.map((node) => [node, layer] as const))),
);

/** The innermost layer that ran an operator, in eager code. */
export const layerOf = ({ run, node }: Launch): LayerCall | undefined => layersByNode(run.graph).get(node);

const ownersOf = memoised((unit: Unit): LayerCall[] => {
  const { run, node } = mainWeight(unit);
  return [...new Set(readersOf(node).flatMap((reader) => layerOf({ run, node: reader }) ?? []))];
});

/** The calls of the layer that owns a unit, where that ran eagerly and has no other weights in it. */
export function callsOf(unit: Unit, units: readonly Unit[]): LayerCall[] {
  const calls = ownersOf(unit);
  const isInside = (layer: LayerCall | undefined): boolean =>
    layer !== undefined && (calls.includes(layer) || isInside(layer.parent));
  const isShared = units.some((other) => other !== unit && ownersOf(other).some(isInside));
  return isShared ? [] : calls;
}
