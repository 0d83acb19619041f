/** What the ranks of a dump have in common, so that memory does not grow with their number. */
import { LRUCache } from 'lru-cache';
import { ensure } from '../../common/collections';
import type { Measurements } from '../../run/run';
import type { Entry } from './files/entry';
import { buildGraph } from './graph/build';
import type { DumpGraph } from './graph/node';
import { parameterClassifier, type readDeclarations } from './graph/parameters';
import { decodeGraph, type GraphRecord } from './graph/proto';
import { StackParser } from './graph/stacks';

/** One content of a graph's file. The ranks of a data-parallel job all write the same. */
class GraphContent {
  readonly record: GraphRecord;
  private readonly built = new Map<string, DumpGraph>();

  constructor(
    readonly bytes: Buffer,
    private readonly parser: StackParser,
  ) {
    this.record = decodeGraph(bytes);
  }

  /** Only the nodes are shared. What is worked out for a graph can rest on its rank's values, so each gets its own. */
  build(
    id: number,
    declarations: ReturnType<typeof readDeclarations>,
    isArgument: (name: string) => boolean,
  ): DumpGraph {
    const key = JSON.stringify([declarations, this.record.parameters?.map(({ name = '' }) => isArgument(name))]);
    const classify = parameterClassifier(declarations, isArgument);
    return { ...ensure(this.built, key, () => buildGraph(id, this.record, this.parser, classify)) };
  }
}

export class Shared {
  readonly listings: LRUCache<string, Entry[]>;
  readonly measurements = new LRUCache<string, Measurements>({ max: 4 });
  /** The steps that were last asked for, each with the means to let go of it. */
  readonly steps: LRUCache<object, () => void>;
  private readonly parser = new StackParser();
  private readonly contents = new Map<number, GraphContent[]>();

  constructor(ranks = 1) {
    const capacity = ranks > 1 ? 8 : 4;
    this.listings = new LRUCache({ max: capacity });
    this.steps = new LRUCache({ max: capacity, dispose: (release) => release(), noDisposeOnSet: true });
  }

  /** Throws the cause if the bytes are no graph. */
  contentOf(id: number, bytes: Buffer): GraphContent {
    const known = ensure(this.contents, id, (): GraphContent[] => []);
    const content = known.find((other) => other.bytes.equals(bytes)) ?? new GraphContent(bytes, this.parser);
    if (content.bytes === bytes) known.push(content);
    return content;
  }
}
