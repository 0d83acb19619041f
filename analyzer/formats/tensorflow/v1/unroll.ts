/** Lays one `Session.run` out as a graph without cycles: a node in a loop appears once for each file that it left. */
import { ensure, groupBy } from '../../../common/collections';
import type { NodeKind } from '../../../run/graph';
import { PlainNode, type PlainPort } from '../../common/plain-node';
import { countWhile } from '../../../common/search';
import { kindOf, variablesTaken } from '../graph/operators';
import type { Edge, NodeDefinition } from './graph-file';
import type { TensorFile } from './layout';

/** Where a node was watched by several debug ops, the first of these is read. */
const PREFERRED = ['DebugIdentity', 'DebugNumericSummary'];
const VARIABLE = /^(Variable(V2)?|VarHandleOp)$/;
const FEED = /^_arg_(.+)_\d+_\d+$/;
const GRADIENT_OF = /(?:^|\/)gradients(?:_\d+)?\/(?:(.+?)_grad(?:_\d+)?\/)?/;
const MOST_SLOTS = 65_536;

/** One run of a node, with its file for each slot. */
interface Turn {
  readonly definition: NodeDefinition;
  readonly number: number;
  readonly files: (TensorFile | undefined)[];
  readonly time?: number;
}

interface Source {
  readonly turn: Turn;
  readonly slot: number;
}

export interface UnrolledSession {
  readonly nodes: readonly PlainNode[];
  readonly results: readonly PlainPort[];
  /** For each node, the file of each slot. */
  readonly files: readonly (readonly (TensorFile | undefined)[])[];
}

function turnsOf(definition: NodeDefinition, all: readonly TensorFile[]): Turn[] {
  const debugOp = PREFERRED.find((name) => all.some((file) => file.debugOp === name)) ?? all[0]?.debugOp;
  const own = all.filter((file) => file.debugOp === debugOp && file.slot < MOST_SLOTS);
  const counts = new Map<number, number>();
  const turns: Turn[] = [];
  for (const file of own) {
    // A switch gives only one of its results in each turn.
    const number = definition.type.endsWith('Switch') ? turns.length : (counts.get(file.slot) ?? 0);
    counts.set(file.slot, number + 1);
    (turns[number] ??= { definition, number, files: [], time: file.time }).files[file.slot] = file;
  }
  return turns.length > 0 ? turns : [{ definition, number: 0, files: [] }];
}

/** The last of the choices that had run by `time`, or else the first. */
function latestBy(choices: readonly Source[], time: number): Source | undefined {
  return choices[countWhile(choices, ({ turn }) => (turn.time ?? 0) <= time) - 1] ?? choices[0];
}

function kindIn({ name, type }: NodeDefinition): NodeKind {
  if (VARIABLE.test(type)) return 'weight';
  return FEED.test(name) || type.startsWith('Placeholder') ? 'input' : kindOf(type);
}

export function unrollSession(graph: readonly NodeDefinition[], tensors: readonly TensorFile[]): UnrolledSession {
  const written = groupBy(tensors, ({ node }) => node);
  const definitions = new Map(graph.map((definition) => [definition.name, definition]));
  for (const name of written.keys())
    ensure(definitions, name, () => ({ name, type: 'Unknown', inputs: [], attributes: {} }));
  const turns = new Map(
    [...definitions].map(([name, definition]) => [name, turnsOf(definition, written.get(name) ?? [])]),
  );
  const givers = new Map<string, Source[]>();
  const giving = ({ node, slot }: Edge): Source[] =>
    ensure(givers, `${node}:${slot}`, () =>
      (turns.get(node) ?? []).filter(({ files }) => files.length === 0 || files[slot]).map((turn) => ({ turn, slot })),
    );
  const offers = new Map<NodeDefinition, Source[][]>();

  /** For each operand, the turns that could have given it, earliest first. */
  function offeredTo({ type, inputs }: NodeDefinition): Source[][] {
    const offered = inputs.map(giving);
    if (!type.endsWith('Merge')) return offered;
    const dumped = offered.flat().filter(({ turn }) => turn.time);
    return [dumped.sort((a, b) => a.turn.time! - b.turn.time!)];
  }

  /** Turns pair off in order where two nodes ran equally often. Otherwise a node read the latest before it. */
  function sourcesOf({ definition, number, time = Infinity }: Turn): Source[] {
    return ensure(offers, definition, () => offeredTo(definition)).flatMap((choices) => {
      if (choices.length === turns.get(definition.name)?.length) return choices[number] ?? [];
      return latestBy(choices, time) ?? [];
    });
  }

  const nodes: PlainNode[] = [];
  const files: Turn['files'][] = [];
  const made = new Map<Turn, PlainNode | undefined>();
  const portsOf = (turn: Turn): PlainPort[] =>
    sourcesOf(turn).flatMap(({ turn: source, slot }) => {
      const node = made.get(source);
      while (node && node.outputs.length <= Math.min(slot, MOST_SLOTS)) node.outputs.push({});
      return node ? { node, slot } : [];
    });
  function make(turn: Turn): void {
    const { name, type, attributes } = turn.definition;
    const kind = kindIn(turn.definition);
    const shown = FEED.exec(name)?.[1] ?? name;
    const node = new PlainNode(
      kind,
      turn.number ? `${shown}#${turn.number}` : shown,
      kind === 'weight' || kind === 'input' ? 'Parameter' : type,
    );
    const gradient = GRADIENT_OF.exec(name);
    if (gradient) [node.pass, node.gradientOf] = ['backward', definitions.get(gradient[1] ?? '')?.type];
    node.index = nodes.push(node) - 1;
    node.attributes = attributes;
    node.operands = portsOf(turn);
    node.outputs = Array.from(turn.files, () => ({}));
    files.push(turn.files);
    made.set(turn, node);
  }

  const all = [...turns.values()].flat();
  const fetches = all.filter(({ definition }) => definition.type === '_Retval');
  const dumped = all.filter(({ time }) => time !== undefined).sort((a, b) => a.time! - b.time!);
  const updates = all.filter(({ time, definition }) => time === undefined && variablesTaken(definition.type) > 0);
  const stack = [...dumped, ...updates, ...fetches.flatMap(sourcesOf).map(({ turn }) => turn)].reverse();
  for (let turn; (turn = stack.at(-1));) {
    if (made.has(turn)) {
      if (!made.get(turn)) make(turn);
      stack.pop();
    } else {
      made.set(turn, undefined);
      stack.push(
        ...sourcesOf(turn)
          .flatMap((source) => (made.has(source.turn) ? [] : source.turn))
          .reverse(),
      );
    }
  }
  return { nodes, files, results: fetches.flatMap(portsOf) };
}
