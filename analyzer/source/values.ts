/** Turns what the interpreter knows into values that expressions can read, for one compiled call of one step. */
import { once } from '../common/collections';
import type { GraphNode } from '../run/graph';
import type { CompiledCall } from '../run/run';
import { encode } from '../tensor/blocks';
import { isComplex, isWide } from '../tensor/dtype';
import { type DType, elementCount, missing, type Shape } from '../tensor/types';
import type { Scope, Value } from '../tensor/value';
import type { Alignment } from './align/alignment';
import type { Abstract, Held, Owned, Traced } from './interpret/model';
import { addOwner, lastName, unknown } from './interpret/values';
import { forwardReaders } from './match/flow';
import { NO_NODE } from './match/options/holes';
import { portValue } from './port-value';
import { type Instant, writtenValue } from './weight-times';

const LARGEST_FILL = 1 << 22;
const SHARED_GRADIENT = 'the graph does not tell it from the tensor that it is a view of';
const UNKNOWN = 'Graphstep could not work it out from the source and the graph';

function filled(fill: number, dtype: DType, shape: Shape): Value {
  const count = elementCount(shape);
  const block = () =>
    isWide(dtype) ? new BigInt64Array(count).fill(BigInt(Math.trunc(fill))) : new Float64Array(count).fill(fill);
  return { kind: 'tensor', read: once(() => ({ kind: 'inline', dtype, shape, bytes: encode(block(), dtype) })) };
}

export class CallValues {
  constructor(
    private readonly alignment: Alignment,
    private readonly call: CompiledCall,
    private readonly instant: Instant,
  ) {}

  scope(variables: ReadonlyMap<string, Abstract>, outer: (name: string) => Abstract | undefined): Scope {
    const lookup = (name: string): Value | undefined => {
      const value = variables.get(name) ?? outer(name);
      return value && (variables.has(name) || isData(value)) ? this.of(value) : undefined;
    };
    return { names: () => [...variables.keys()], lookup };
  }

  of(value: Abstract): Value {
    switch (value.kind) {
      case 'traced':
        return this.tensor(value);
      case 'constant':
        return value;
      case 'sequence':
        if (value.open) return missing('its length is not known');
        return { kind: 'sequence', type: value.type, items: value.items.map((item) => this.of(item)) };
      case 'mapping':
        return this.object('dict', value.entries);
      case 'instance':
        return this.object(value.class.name, value.attributes, value);
      case 'object':
      case 'unknown':
        return (
          this.weight(value) ??
          (value.kind === 'object' ? this.libraryObject(value.path, value) : missing(value.reason ?? UNKNOWN))
        );
      case 'function':
        return this.object(`function ${value.definition.name}`, new Map());
      case 'class':
        return this.object(`class ${value.name}`, value.attributes);
      case 'library':
        return this.object(value.path, new Map());
      default:
        return this.object(value.kind, new Map());
    }
  }

  private tensor(value: Traced): Value {
    const binding = this.alignment.binding(value);
    if (binding.held) {
      // A copy of a weight keeps the value that the weight had then.
      const line = binding.ops.length === 0 && value.operation ? this.alignment.lineOf(value) : undefined;
      const held = this.held(binding.held, line && { line });
      // A reshape shares its elements with its argument, but not the gradients of the argument's other readers.
      const shares = value.operation && binding.ops.length === 0 && forwardReaders(binding.held.wire).length > 1;
      if (shares && held.kind === 'tensor') held.gradient = () => missing(SHARED_GRADIENT);
      return held;
    }
    const { fill, dtype, shape } = value;
    const known = fill !== undefined && dtype && shape && !isComplex(dtype) && elementCount(shape) <= LARGEST_FILL;
    return known && (Number.isFinite(fill) || !isWide(dtype)) ? filled(fill, dtype, shape) : missing(binding.reason);
  }

  private held({ wire, shape }: Held, instant = this.instant): Value {
    const { op, slot } = wire;
    const run = this.call.runs[op.runIndex];
    if (!run) return missing('its graph did not run');
    const written = op.node.kind === 'weight' ? () => writtenValue(this.alignment, run, wire, instant) : undefined;
    return portValue(run, { node: op.node, slot }, shape, written);
  }

  private weight(value: Owned): Value | undefined {
    const used = this.alignment.lifted(value, this.instant.line);
    if (used) return this.tensor(used);
    const [wire, other] =
      value.kind === 'object' && this.alignment.dialect.role(value.path) !== 'weight'
        ? []
        : this.alignment.weights.named(value);
    if (other) return missing('several weights have such a name');
    return wire && this.held({ wire, shape: wire.shape });
  }

  private libraryObject(path: string, value: Owned & { attributes: ReadonlyMap<string, Abstract> }): Value {
    const role = this.alignment.dialect.role(path);
    return role === 'weight' || role === 'tensor'
      ? missing(NO_NODE)
      : this.object(lastName(path), value.attributes, value);
  }

  /** A layer's weights are not in the source, so they are found by their names. */
  private object(label: string, members: ReadonlyMap<string, Abstract>, owner?: Owned): Value {
    const part = (name: string): Value | undefined => {
      const child = unknown();
      if (owner) addOwner(child, owner, name);
      const [wire, other] = this.alignment.weights.named(child);
      const isOwn = wire && this.alignment.weights.owns(owner, wire.op.node);
      return isOwn && !other ? this.held({ wire, shape: wire.shape }) : undefined;
    };
    const weightNames = (): string[] => {
      const owned = this.alignment.flow.ops
        .map(({ node }): GraphNode => node)
        .filter((node) => node.kind === 'weight' && this.alignment.weights.owns(owner, node));
      return owner?.kind === 'object' ? owned.map(({ name }) => lastName(name)).filter(part) : [];
    };
    const member = (name: string): Value | undefined => {
      const known = members.get(name);
      return known ? this.of(known) : part(name);
    };
    return { kind: 'object', label, names: () => [...new Set([...members.keys(), ...weightNames()])], member };
  }
}

/** Modules and functions would hide the expression language's own `np` and `abs`. */
const isData = ({ kind }: Abstract): boolean =>
  !['module', 'import', 'library', 'function', 'class', 'method'].includes(kind);
