/** Tells whether a call's traces cover its floats. A filter or a killed writer leaves some out, and nothing says so. */
import { ensure } from '../../../../common/collections';
import type { GraphDefinition, OpDefinition } from '../files/definitions';
import type { FileSetReader } from '../files/file-set-reader';
import type { Range } from '../files/traces';

/** The operators that may take a float and leave no trace in a health mode: they give no float, or only pass one on. */
const UNTRACED =
  /^(Identity|(Stateless)?(If|While|Case)|TensorList\w+|Optional\w+|Cast|ShapeN?|Size|Rank|ArgM(ax|in)|InTopK(V2)?|Where|(Not)?Equal|(Less|Greater)(Equal)?|Is(Nan|Inf|Finite)|Bucketize|Multinomial|StringFormat|AsString)$/;

/** An operator that leaves a trace whenever one of its sources does. */
interface Follower {
  readonly op: OpDefinition;
  readonly sources: readonly OpDefinition[];
}

function followersIn({ ops }: GraphDefinition): Follower[] {
  const sources = new Map<string, readonly OpDefinition[]>();
  const followers: Follower[] = [];
  for (const op of ops.values()) {
    const own = op.inputs.flatMap((input) => sources.get(input.replace(/:\d+$/, '')) ?? []);
    sources.set(op.name, op.type === 'Identity' ? own.slice(0, 1) : [op]);
    if (op.outputs > 0 && !UNTRACED.test(op.type)) followers.push({ op, sources: own });
  }
  return followers;
}

export class Coverage {
  private readonly followers = new Map<GraphDefinition, Follower[]>();
  private lastFinite?: Range;

  constructor(private readonly reader: FileSetReader) {}

  /** Whether each trace shows a finite tensor, and no operator that made floats of one of those lacks a trace. */
  showsFinite(range: Range): boolean {
    const { reader, lastFinite } = this;
    if (lastFinite && reader.traces.areAlike(range, lastFinite)) return true;
    const traced = new Set<OpDefinition>();
    for (let trace = range.start; trace < range.end; trace++) {
      const op = reader.opOf(trace);
      if (!op || !reader.traces.showsFinite(trace)) return false;
      traced.add(op);
    }
    const isLeftOut = ({ op, sources }: Follower): boolean => !traced.has(op) && sources.some((one) => traced.has(one));
    for (const graph of new Set([...traced].map((op) => op.graph))) {
      if (ensure(this.followers, graph, () => followersIn(graph)).some(isLeftOut)) return false;
    }
    this.lastFinite = range;
    return true;
  }
}
