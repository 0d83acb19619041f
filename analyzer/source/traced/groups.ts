/** The cells, layers and functions around a line, as the graph panel groups operators. */
import { memoised } from '../../common/collections';
import type { GraphNode } from '../../run/graph';
import type { TracedObject, TracedValue } from '../../run/trace';
import type { Placement } from '../program';
import type { Activation, Line } from './history';

type Group = Placement['groups'][number];

/** How far from an operator a weight may lie, through casts and transposes. */
const FARTHEST_WEIGHT = 3;

function selfOf(activation: Activation | undefined): TracedObject | undefined {
  return activation && (activation.self ?? selfOf(activation.caller?.activation));
}

/** Such as `blocks.0` for `layers.2.blocks.0` within `layers.2`. */
function nameWithin(parent: TracedObject | undefined, { path = '', className }: TracedObject): string {
  const prefix = parent?.path ?? '';
  const isInside = prefix !== '' && path.startsWith(prefix) && /^[./]/.test(path.slice(prefix.length));
  return (isInside ? path.slice(prefix.length + 1) : path) || className;
}

export const groupsAt: (activation: Activation) => readonly Group[] = memoised((activation) => {
  const { self, caller, id, function: running } = activation;
  const outer = caller ? groupsAt(caller.activation) : [];
  const parent = selfOf(caller?.activation);
  const key = `${running.name}#${id}`;
  // The lines that declare a model's layers have run long before, and are no call around them.
  if (activation.lines[0]?.layers) return outer;
  if (self && self !== parent) return [...outer, { key, label: nameWithin(parent, self), className: self.className }];
  return [...outer, { key, label: running.name.slice(running.name.lastIndexOf('.') + 1) }];
});

function partsOf(value: TracedValue): readonly TracedValue[] {
  if (value.kind === 'sequence') return value.items;
  if (value.kind === 'mapping') return [...value.entries.values()];
  return value.kind === 'object' ? [...value.attributes().values()] : [];
}

/** The layers within an object, by the names of their own weights. */
const layersByWeight = memoised((root: TracedObject) => {
  const layers = new Map<string, TracedObject>();
  const values = new Set<TracedValue>([root]);
  for (const value of values) {
    for (const part of partsOf(value)) {
      if (part.kind === 'weight' && value.kind === 'object' && value.path !== undefined) layers.set(part.name(), value);
      else values.add(part);
    }
  }
  return layers;
});

function weightRead(node: GraphNode, distance = 0): string | undefined {
  if (node.kind === 'weight') return node.name;
  const sources =
    distance > 0 && node.operands.filter((port) => port.node.kind !== 'constant').length !== 1 ? [] : node.operands;
  return distance < FARTHEST_WEIGHT
    ? sources.map((port) => weightRead(port.node, distance + 1)).find(Boolean)
    : undefined;
}

/** The framework's own layer that an operator is part of, as a weight that it reads or else its scope shows. */
export function layerGroups({ activation, start }: Line, node: GraphNode, declared?: TracedObject): Group[] {
  const self = selfOf(activation);
  const weight = weightRead(node);
  const layer =
    declared ??
    [self, activation.globals].map((root) => root && weight && layersByWeight(root).get(weight)).find(Boolean);
  const own = node.scope.findLastIndex(({ className }) => className !== undefined && className === self?.className);
  const scoped = own < 0 ? [] : node.scope.slice(own + 1);
  const [label, className] =
    layer && layer !== self
      ? [nameWithin(self, layer), layer.className]
      : [scoped.map(({ name }) => name).join('.'), scoped.at(-1)?.className];
  return label ? [{ key: `${label}#${activation.id}.${start}`, label, className }] : [];
}
