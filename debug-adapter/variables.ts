/** Scopes, and the tree of values below them. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import { UserError } from '../analyzer/common/errors';
import { summarise } from '../analyzer/replay/display';
import type { Frame } from '../analyzer/replay/frame';
import { entriesOf } from '../analyzer/replay/values';
import type { Program } from '../analyzer/source/program';
import { elementCount, formatElements, knownFacts, sliceFirstAxis, tensorValue } from '../analyzer/tensor';
import type { DenseTensor, Value } from '../analyzer/tensor';
import type { Client } from './client';
import { References } from './references';
import { resultRows } from './result-rows';

/** A request for all of more rows than this gets ranges to open instead, so that a client without paging stays quick. */
const MAX_ROWS = 100;
/** A client that asks for a page gets every row of it, up to this many. It would take a short page for the last. */
const MAX_PAGE = 10_000;
/** A row of at most this many elements is shown whole. */
const SHORT_ROW = 8;

interface Child {
  readonly name: string;
  readonly value: Value;
  /** An expression that gives the value. */
  readonly path?: string;
}

/** What a row of the tree belongs to. For a row of a tensor, this is the whole tensor. */
export interface Located extends Child {
  /** The frame whose scope holds it. */
  readonly frame?: Frame;
  /** The indexes that lead from `value` to the row. */
  readonly indexes: readonly number[];
}

interface Members {
  readonly children: () => readonly Child[];
  readonly frame?: Frame;
}

interface Rows {
  readonly tensor: DenseTensor;
  readonly first: number;
  readonly count: number;
  readonly path?: string;
  readonly owner: Located;
}

type Expansion = Pick<DebugProtocol.Variable, 'type' | 'variablesReference' | 'indexedVariables'>;

const IDENTIFIER = /^[\p{XID_Start}_]\p{XID_Continue}*$/u;

function memberPath(path: string | undefined, name: string): string | undefined {
  if (path === undefined) return undefined;
  return IDENTIFIER.test(name) ? `${path}.${name}` : `${path}[${/^\d+$/.test(name) ? name : JSON.stringify(name)}]`;
}

function rowOf({ tensor, path, owner }: Rows, index: number): { row: DenseTensor; child: Child; owner: Located } {
  const row = sliceFirstAxis(tensor, index);
  const child = { name: `[${index}]`, value: tensorValue(row), path: memberPath(path, `${index}`) };
  return { row, child, owner: { ...owner, indexes: [...owner.indexes, index] } };
}

const whole = (child: Child, frame?: Frame): Located => ({
  ...child,
  name: child.path ?? child.name,
  frame,
  indexes: [],
});

export class Variables {
  private readonly containers = new References<Members | Rows>();

  constructor(private readonly client: Client) {}

  clear(): void {
    this.containers.clear();
  }

  scopes(program: Program, frame: Frame): DebugProtocol.Scope[] {
    const scope = (name: string, children: () => readonly Child[]) => ({
      name,
      variablesReference: this.containers.add({ children, frame }),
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
    if (filter === ('children' in container ? 'indexed' : 'named')) return [];
    if (!('children' in container)) {
      const rest = Math.max(0, container.count - start);
      const page = { ...container, first: container.first + start, count: Math.min(count || rest, rest) };
      return page.count > (count ? MAX_PAGE : MAX_ROWS) ? this.ranges(page) : this.rows(page);
    }
    const children = container.children().slice(start, count ? start + count : undefined);
    return Promise.all(
      children.map(async (child) => this.variable(child, whole(child, container.frame), await summarise(child.value))),
    );
  }

  /** The value that a row shows. */
  find(variablesReference: number, name: string): Child {
    return this.row(variablesReference, name).child;
  }

  /** The variable, or the element of one, that a row stands for. It is named by its path, where it has one. */
  locate(variablesReference: number, name: string): Located {
    return this.row(variablesReference, name).owner;
  }

  /** How a client can look inside the value of an expression. */
  expansion(value: Value, path?: string, frame?: Frame): Expansion {
    const child = { name: 'value', value, path };
    return this.expand(child, whole(child, frame));
  }

  private row(variablesReference: number, name: string): { child: Child; owner: Located } {
    const container = this.containers.get(variablesReference);
    if ('children' in container) {
      const child = container.children().find((candidate) => candidate.name === name);
      if (child) return { child, owner: whole(child, container.frame) };
    } else {
      const index = Number(/^\[(\d+)\]$/.exec(name)?.[1]);
      if (index >= container.first && index < container.first + container.count) return rowOf(container, index);
    }
    throw new UserError(`${name} is not a value of its own.`);
  }

  private expand(child: Child, owner: Located): Expansion {
    const { type, ...contents } = this.typeAndContents(child, owner);
    return this.client.showsTypes ? { type, ...contents } : contents;
  }

  private typeAndContents({ value, path }: Child, owner: Located): Expansion {
    const members = (children: () => Child[]) => this.containers.add({ children, frame: owner.frame });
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
      return { type: knownFacts(tensor).dtype, variablesReference: 0 };
    }
    return { type: tensor.dtype, ...this.paged({ tensor, first: 0, count, path, owner }) };
  }

  private paged(rows: Rows): Expansion {
    return { variablesReference: this.containers.add(rows), indexedVariables: rows.count };
  }

  private variable(child: Child, owner: Located, text: string): DebugProtocol.Variable {
    const { name, value, path } = child;
    // VS Code offers this to the `when` clauses of the Variables view's menu.
    const menu = value.kind === 'tensor' &&
      value.read().kind !== 'missing' && { __vscodeVariableMenuContext: 'tensor' };
    return { name, value: text, evaluateName: path, ...menu, ...this.expand(child, owner) };
  }

  private async rows(rows: Rows): Promise<DebugProtocol.Variable[]> {
    return Promise.all(
      Array.from({ length: rows.count }, async (_, i) => {
        const { row, child, owner } = rowOf(rows, rows.first + i);
        const isShort = row.shape.length === 1 && elementCount(row.shape) <= SHORT_ROW;
        const text = isShort ? `[${formatElements(row, 0, SHORT_ROW).join(', ')}]` : await summarise(child.value);
        return this.variable(child, owner, text);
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
