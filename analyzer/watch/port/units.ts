/** The weights of a step, grouped into the layers that own them, in the order in which the data meets them. */
import { ensure, memoised } from '../../common/collections';
import { type Graph, type GraphNode, type LayerCall, typeOf } from '../../run/graph';
import type { GraphRun, Launch, Step } from '../../run/run';
import { isFloat } from '../../tensor/dtype';
import type { Shape } from '../../tensor/types';
import { isData, readersOf } from './operators';

const ROLES = Object.entries({
  weight: /^(weight|kernel|gamma|scale|embedding_table|embeddings|depthwise_kernel|w)$/,
  bias: /^(bias|beta|b)$/,
  mean: /^(running|moving)_mean$/,
  variance: /^(running_var|moving_variance)$/,
});

/** Recurrent layers and attention have the same names for their weights in PyTorch and MindSpore. */
const PART_OF_STOCK_LAYER = /^((weight|bias)_(ih|hh|hr)(_l\d+)?(_reverse)?|(in|[qkv])_proj_(weight|bias)|bias_[kv])$/;

export interface Weight {
  readonly name: string;
  /** `weight`, `bias`, `mean`, `variance`, or a name such as `weight_ih_l0`. A weight that is none of those stands alone, as a `weight`. */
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

export const mainWeight = ({ weights }: Unit): Weight =>
  weights.find(({ role }) => /^(weight(_ih(_l0)?)?|(in|q)_proj_weight)$/.test(role)) ?? weights[0]!;

function splitName(name: string): { owner: string; role: string } {
  const [, owner = '', last = ''] = /^(?:(.*)[./])?([^./]*)$/s.exec(name) ?? [];
  const role = ROLES.find(([, names]) => names.test(last))?.[0];
  if (PART_OF_STOCK_LAYER.test(last)) return { owner, role: last };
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
    // What is made of weights alone, and has yet to meet the data.
    const unmet = new Map<GraphNode, Unit[]>();
    for (const node of run.graph.nodes.filter((one) => isOfModel(run, one))) {
      const { owner, role } = splitName(node.name);
      const isTaken = units.get(owner)?.weights.some((one) => one.role === role && one.name !== node.name);
      const name = isTaken ? node.name : owner;
      const unit = ensure(units, name, (): Unit => ({ name, weights: [], depth: 0, parents: [] }));
      const shape = shapeOf({ run, node });
      if (unit.weights.every((one) => one.name !== node.name))
        unit.weights.push({ name: node.name, role, run, node, shape });
      unmet.set(node, [unit]);
    }
    // What depends on the data, with the nearest units above it.
    const above = new Map<GraphNode, Unit[]>();
    for (const node of run.graph.nodes.filter(({ pass, kind }) => pass === 'forward' && kind !== 'weight')) {
      const own = [...new Set(node.operands.flatMap((port) => unmet.get(port.node) ?? []))];
      if (!isData(run.graph, node) && !node.operands.some((port) => above.has(port.node))) {
        unmet.set(node, own);
        continue;
      }
      const parents = deepest(node.operands.flatMap((port) => above.get(port.node) ?? []));
      for (const unit of own.filter((one) => !placed.has(one))) {
        Object.assign(unit, { depth: (parents[0]?.depth ?? -1) + 1, parents });
        placed.add(unit);
      }
      above.set(node, deepest([...parents, ...own]));
    }
  }
  return [...new Set([...placed, ...units.values()])];
}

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
