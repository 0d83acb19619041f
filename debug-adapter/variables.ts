/** Scopes, and the tree of values below them. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import { summarise } from '../analyzer/replay/display';
import { launchesOf, type Frame } from '../analyzer/replay/frame';
import { entriesOf, madeBy, operandsOf, outputsOf } from '../analyzer/replay/values';
import type { Launch } from '../analyzer/run/run';
import type { Program } from '../analyzer/source/program';
import { elementCount, formatElements, sliceFirstAxis, tensorValue } from '../analyzer/tensor';
import type { DenseTensor, Value } from '../analyzer/tensor';
import { References } from './references';

/** A request for more rows than this gets ranges to open instead, so that a client without paging stays quick. */
const MAX_ROWS = 100;
/** A row of at most this many elements is shown whole. */
const SHORT_ROW = 8;

interface Child {
  readonly name: string;
  readonly value: Value;
  /** An expression that gives the value. */
  readonly path?: string;
}

interface Rows {
  readonly tensor: DenseTensor;
  readonly first: number;
  readonly count: number;
  readonly path?: string;
}

type Container = (() => readonly Child[]) | Rows;
type Expansion = Pick<DebugProtocol.Variable, 'type' | 'variablesReference' | 'indexedVariables'>;

const IDENTIFIER = /^[\p{XID_Start}_]\p{XID_Continue}*$/u;

function memberPath(path: string | undefined, name: string): string | undefined {
  if (path === undefined) return undefined;
  return IDENTIFIER.test(name) ? `${path}.${name}` : `${path}[${/^\d+$/.test(name) ? name : JSON.stringify(name)}]`;
}

/** One row for each result and each operand, the last operator first: that is the line's outcome. */
function operatorRows(launches: readonly Launch[]): Child[] {
  const totals = new Map<string, number>();
  const numbered = launches.map((launch) => {
    const turn = (totals.get(launch.node.type) ?? 0) + 1;
    totals.set(launch.node.type, turn);
    return { launch, turn };
  });
  return numbered.reverse().flatMap(({ launch, turn }) => {
    const { type } = launch.node;
    const label = totals.get(type) === 1 ? type : `${type} #${turn}`;
    const rows = (role: string, values: Value[]) =>
      values.map((value, i) => ({ name: `${label} ${role}${values.length > 1 ? ` ${i}` : ''}`, value }));
    return [...rows('output', outputsOf(launch)), ...rows('input', operandsOf(launch))];
  });
}

function resultRows(frame: Frame): Child[] {
  const made = frame.visit && frame.position.moment.pass === 'forward' && frame.position.kernel === undefined;
  return [...(made ? madeBy(frame.visit) : []), ...operatorRows(launchesOf(frame))];
}

export class Variables {
  private readonly containers = new References<Container>();

  clear(): void {
    this.containers.clear();
  }

  scopes(program: Program, frame: Frame): DebugProtocol.Scope[] {
    const scope = (name: string, children: () => readonly Child[]) => ({
      name,
      variablesReference: this.containers.add(children),
      expensive: false,
    });
    const { visit } = frame;
    const locals = () => (visit ? entriesOf(visit.before).map((local) => ({ ...local, path: local.name })) : []);
    const weights = () => entriesOf(program.weights(frame.position.moment.run));
    return [
      ...(visit ? [{ ...scope('Locals', locals), presentationHint: 'locals' }] : []),
      scope('Result', () => resultRows(frame)),
      // Describing the weights reads every one of them.
      { ...scope('Parameters', weights), expensive: true },
    ];
  }

  async list({ variablesReference, filter, start = 0, count }: DebugProtocol.VariablesArguments) {
    const container = this.containers.get(variablesReference);
    if (filter === (typeof container === 'function' ? 'indexed' : 'named')) return [];
    if (typeof container !== 'function') {
      const rest = Math.max(0, container.count - start);
      return this.rows({ ...container, first: container.first + start, count: Math.min(count || rest, rest) });
    }
    const children = container().slice(start, count ? start + count : undefined);
    return Promise.all(children.map(async (child) => this.variable(child, await summarise(child.value))));
  }

  /** How a client can look inside a value. */
  expansion(value: Value, path?: string): Expansion {
    const members = (children: () => Child[]) => this.containers.add(children);
    if (value.kind === 'sequence' && value.items.length > 0) {
      const items = () =>
        value.items.map((item, i) => ({ name: `[${i}]`, value: item, path: memberPath(path, `${i}`) }));
      return { type: value.type, variablesReference: members(items) };
    }
    if (value.kind === 'object' && value.names().length > 0) {
      const parts = () => entriesOf({ names: () => value.names(), lookup: (name) => value.member(name) });
      const children = () => parts().map((part) => ({ ...part, path: memberPath(path, part.name) }));
      return { variablesReference: members(children) };
    }
    const tensor = value.kind === 'tensor' ? value.read() : undefined;
    if (!tensor || tensor.kind === 'missing') return { variablesReference: 0 };
    const [count] = tensor.shape;
    if (tensor.kind === 'summary' || !count || elementCount(tensor.shape) === 0) {
      return { type: tensor.dtype, variablesReference: 0 };
    }
    return { type: tensor.dtype, ...this.paged({ tensor, first: 0, count, path }) };
  }

  private paged(rows: Rows): Expansion {
    return { variablesReference: this.containers.add(rows), indexedVariables: rows.count };
  }

  private variable({ name, value, path }: Child, text: string): DebugProtocol.Variable {
    return { name, value: text, evaluateName: path, ...this.expansion(value, path) };
  }

  private async rows(rows: Rows): Promise<DebugProtocol.Variable[]> {
    const { tensor, first, count, path } = rows;
    if (count > MAX_ROWS) return this.ranges(rows);
    const indexes = Array.from({ length: count }, (_, i) => first + i);
    return Promise.all(
      indexes.map(async (index) => {
        const row = sliceFirstAxis(tensor, index);
        const child = { name: `[${index}]`, value: tensorValue(row), path: memberPath(path, `${index}`) };
        const isShort = row.shape.length === 1 && elementCount(row.shape) <= SHORT_ROW;
        const text = isShort ? `[${formatElements(row, 0, SHORT_ROW).join(', ')}]` : await summarise(child.value);
        return this.variable(child, text);
      }),
    );
  }

  private ranges(rows: Rows): DebugProtocol.Variable[] {
    let span = MAX_ROWS;
    while (span * MAX_ROWS < rows.count) span *= MAX_ROWS;
    return Array.from({ length: Math.ceil(rows.count / span) }, (_, i) => {
      const first = rows.first + i * span;
      const count = Math.min(span, rows.count - i * span);
      return { name: `[${first}:${first + count}]`, value: '', ...this.paged({ ...rows, first, count }) };
    });
  }
}
