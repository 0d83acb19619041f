/** Where a node stands in the user's program: its expression, and the cells and functions around it. */
import type { Alignment, Attribution } from './align/alignment';
import type { Activation } from './align/transcript';
import type { Abstract, Owned } from './interpret/model';
import { lastName } from './interpret/values';
import type { Op } from './match/flow';
import type { Placement } from './program';

type Group = Placement['groups'][number];

/** The attribute under which a cell's parent holds it, such as `layers.0`. */
function labelOf(cell: Owned, parent: Abstract | undefined): string | undefined {
  const names: string[] = [];
  for (let object: Owned | undefined = cell; object && names.length < 8;) {
    const held: Owned['owners'][number] | undefined =
      object.owners.find(({ owner }) => owner === parent) ?? object.owners.at(-1);
    if (held) names.unshift(held.name);
    object = held?.owner.kind === 'instance' || held?.owner.kind === 'object' ? undefined : held?.owner;
  }
  return names.join('.') || undefined;
}

function groupsOf(activation: Activation, callMethod: string): Group[] {
  const { frame, caller, id } = activation;
  const outer = caller ? groupsOf(caller.activation, callMethod) : [];
  const { self, definition } = frame.function ?? {};
  const parent = caller?.activation.frame.function?.self;
  const key = `${definition?.qualifiedName}#${id}`;
  if (self?.kind !== 'instance' || definition?.name !== callMethod)
    return [
      ...outer,
      { key, label: definition?.qualifiedName.split('.').findLast((name) => name !== callMethod) ?? '' },
    ];
  if (self === parent) return outer;
  return [...outer, { key, label: (caller && labelOf(self, parent)) ?? self.class.name, className: self.class.name }];
}

function groupsAt({ line, maker }: Attribution, alignment: Alignment): Group[] {
  if (!line) return [];
  const groups = groupsOf(line.activation, alignment.dialect.callMethod);
  const layer = maker?.operation?.object;
  const made = maker ? alignment.binding(maker).ops : [];
  const hasParts = made.length > 1 || made.some(({ operands }) => operands.some(({ op }) => op.weights.length > 0));
  if (!maker?.operation || !(layer ? hasParts : made.length > 2)) return groups;
  const className = layer?.kind === 'object' ? lastName(layer.path) : undefined;
  const label = layer && 'owners' in layer ? labelOf(layer, line.activation.frame.function?.self) : undefined;
  return [
    ...groups,
    {
      key: `call#${made.at(-1)?.id}`,
      label: label ?? className ?? maker.operation.name.replaceAll('__', ''),
      className,
    },
  ];
}

/** A sum of gradients has no source, and its recorded scope is arbitrary. It stands where all its terms do. */
function sharedGroups(alignment: Alignment, { operands }: Op): Group[] {
  const places = operands.map(({ op }) => alignment.place(op)).filter(({ line }) => line);
  const [first = [], ...rest] = places.map((place) => groupsAt(place, alignment));
  return first.filter(({ key }, depth) => rest.every((groups) => groups[depth]?.key === key));
}

export function placementOf(alignment: Alignment, op: Op): Placement {
  const place = alignment.place(op);
  if (!place.line && op.node.pass === 'backward' && op.node.stacks.length === 0) {
    return { certain: false, groups: sharedGroups(alignment, op) };
  }
  const { file, span, certain } = place;
  const [forward, other] = alignment.forwardOf(op);
  const recorded = op.node.scope.map(({ name, className }) => ({ key: name, label: name, className }));
  // The scopes around the library's own nodes are wrappers, which the user's groups do not have either.
  const groups = place.line
    ? groupsAt(place, alignment)
    : alignment.lines.length
      ? recorded.slice(1).slice(-1)
      : recorded;
  return {
    location: file && span && { file: file.path, ...span },
    certain,
    groups,
    forward: other ? undefined : forward?.node,
  };
}
