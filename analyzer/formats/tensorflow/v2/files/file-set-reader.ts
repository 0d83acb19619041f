/** Everything that one process wrote, with the ids between its files resolved. */
import path from 'node:path';
import type { ArrayHeaderReader } from '../../../common/array-header';
import type { ProblemLog } from '../../../common/problem-log';
import { TraceRecords } from '../../../trace/records';
import { Definitions, type GraphDefinition, type OpDefinition } from './definitions';
import { ExecutionIndex } from './executions';
import type { FileSet } from './file-sets';
import { EagerEvents } from '../events/eager-events';
import { GraphEvents } from '../events/graph-events';
import { type Callee, Notes } from './notes';
import { stepFiles } from './step-files';
import { TraceIndex } from './traces';
import { WeightNames } from '../weight-names';

export class FileSetReader {
  readonly definitions: Definitions;
  readonly executions: ExecutionIndex;
  readonly traces: TraceIndex;
  readonly notes: Notes;
  readonly events: GraphEvents;
  readonly weightNames = new WeightNames(this);
  readonly eagerEvents: EagerEvents;
  private readonly root: string;
  /** By the id of a series. */
  private readonly ops: (OpDefinition | undefined)[] = [];
  private hasWarned = false;

  /** The hosts of one job each write their own traces, and the first host all the rest. */
  constructor(
    set: FileSet,
    firstHost: FileSet,
    private readonly log: ProblemLog,
    readHeader: ArrayHeaderReader,
  ) {
    this.definitions = new Definitions(firstHost, log, (what) => this.unknownId(what));
    this.executions = new ExecutionIndex(firstHost, log);
    this.traces = new TraceIndex(set, log);
    this.notes = new Notes(set, log);
    this.root = path.dirname(set.prefix);
    const weightName = (id: string): string => this.weightNames.of(Number(id), 'variable');
    this.events = new GraphEvents(new TraceRecords(this.root, log, readHeader, weightName));
    this.eagerEvents = new EagerEvents(new TraceRecords(path.join(this.root, 'eager'), log, readHeader, weightName));
  }

  /** Takes in what has been written since the last scan. A record comes after those that it names. */
  scan(): void {
    const known = this.notes.marks.length;
    this.notes.scan();
    this.executions.scan();
    this.traces.scan();
    for (const { step, hasOwnFile } of this.notes.marks.slice(known)) {
      if (hasOwnFile) this.traces.append(...stepFiles(this.root, step));
    }
    this.definitions.scan();
    this.events.scan();
    this.eagerEvents.scan();
  }

  /** A killed writer cuts most of its files, and so leaves ids undefined. That is one fault, and gets one warning. */
  reportCuts(): void {
    const { traces, executions, definitions, notes } = this;
    const cut = [...traces.files, executions.file, definitions.file, ...definitions.stacks.files, notes.file].filter(
      ({ cutAt }) => cutAt !== undefined,
    );
    const [first] = cut;
    if (!first) return;
    const others = cut.length > 1 ? `, as do ${cut.length - 1} more files of its set` : '';
    this.log.report(first.path, `it ends in the middle of the record at byte ${first.cutAt}${others}`);
    this.hasWarned = true;
  }

  opOf(trace: number): OpDefinition | undefined {
    const series = this.traces.seriesOf(trace);
    const op = this.ops[series.id] ?? this.definitions.graphs.get(series.graphId)?.ops.get(series.opName);
    if (op) this.ops[series.id] = op;
    else this.unknownId('an operator');
    return op;
  }

  calleeOf(op: OpDefinition): (Omit<Callee, 'graph'> & { graph: GraphDefinition }) | undefined {
    const callee = this.notes.calleeOf(op.graph.id, op.name);
    const graph = callee && this.definitions.graphs.get(callee.graph);
    return graph && { ...callee, graph };
  }

  /** Under an eager gradient tape a call has no graph id, and its name is all there is to go by. */
  graphOf(
    { type, graphId }: { type: string; graphId: string },
    ran: ReadonlySet<GraphDefinition>,
  ): GraphDefinition | undefined {
    const { graphs } = this.definitions;
    if (graphId && !graphs.has(graphId)) this.unknownId('a graph');
    const name = type.replace(/^__(inference|forward)_|_\d+$/g, '');
    const isNamed = (graph: GraphDefinition): boolean => graph.name === name;
    return graphs.get(graphId) ?? [...ran].find(isNamed) ?? [...graphs.values()].findLast(isNamed);
  }

  private unknownId(what: string): void {
    if (!this.hasWarned)
      this.log.report(this.definitions.file.path, `a record names ${what} that the dump does not define`);
    this.hasWarned = true;
  }
}
