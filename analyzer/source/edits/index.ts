/** Follows edits: a program that counts lines as they ran, shown in the text that the user has now. */
import { memoised } from '../../common/collections';
import type { Graph, GraphNode, RecordedFrame } from '../../run/graph';
import type { GraphRun, Rank, Run, Step } from '../../run/run';
import type { Scope } from '../../tensor/value';
import type { PythonFile } from '../files/python-file';
import type { Sources } from '../files/sources';
import type { SourceTexts } from '../files/texts';
import type { LineStatus, Location, Moment, Placement, Program, ProgramAsRun, SourceFile, Visit } from '../program';
import { fileBehind, isAsItRan } from './as-it-ran';
import { FollowedFile } from './followed-file';
import { strayLocation, withoutStrays } from './strays';

/** An edit changes no moment and no value, so a replay keeps its place. Only locations move. */
export class FollowedProgram implements Program {
  readonly run: Run;

  private readonly following = memoised((file: PythonFile) => new FollowedFile(file, this.texts, this.files.parse));

  private readonly momentsOf = memoised((moments: readonly Moment[]) =>
    withoutStrays(this.files, moments).map((moment) => ({
      ...moment,
      visit: moment.visit && this.visitOf(moment.visit),
    })),
  );

  private readonly visitOf: (visit: Visit) => Visit = memoised((visit) => {
    const file = this.fileAt(visit.location.file);
    const caller = visit.caller && this.visitOf(visit.caller);
    return file ? followVisit(visit, caller, file) : { ...visit, caller };
  });

  constructor(
    private readonly asRun: ProgramAsRun,
    private readonly files: Sources,
    private readonly texts: SourceTexts,
  ) {
    this.run = asRun.run;
  }

  sources(): SourceFile[] {
    return this.asRun.sources().map((source) => ({ ...source, ...this.fileAt(source.localPath)?.changes() }));
  }

  moments(step: Step): readonly Moment[] {
    return this.momentsOf(this.asRun.moments(step));
  }

  lineStatus(path: string, line: number): LineStatus {
    const refusal = this.files.whyNotShown(path);
    if (refusal) return { reason: refusal };
    const statusOf = (ran: number): LineStatus => this.asRun.lineStatus(path, ran);
    const file = this.files.open(path);
    return file ? this.following(file).lineStatus(line, statusOf) : statusOf(line);
  }

  placement(rank: Rank, graph: Graph, node: GraphNode, run?: GraphRun): Placement {
    const placement = this.asRun.placement(rank, graph, node, run);
    const stray = strayLocation(this.files, node);
    const location = stray ?? placement.location;
    return { ...placement, location: location && this.follow(location), certain: placement.certain && !stray };
  }

  weights(run: GraphRun): Scope {
    return this.asRun.weights(run);
  }

  follow(location: Location): Location {
    return this.fileAt(location.file)?.follow(location) ?? location;
  }

  placeOf(frame: RecordedFrame): Pick<Location, 'file' | 'line'> {
    const local = this.files.of(frame) ?? this.files.open(this.files.copies.forRecorded(frame.file));
    const { file, line } = local ? this.follow({ file: local.path, ...local.lineSpan(frame.line) }) : frame;
    return { file, line };
  }

  linesOf(name: string): readonly string[] {
    const file = this.fileAt(fileBehind(name));
    return (isAsItRan(name) ? file?.linesAsRun() : file?.lines) ?? [];
  }

  bookmark(path: string, line: number): () => number | undefined {
    return this.fileAt(path)?.bookmark(line) ?? (() => line);
  }

  private fileAt(path: string | undefined): FollowedFile | undefined {
    const file = path === undefined ? undefined : this.files.opened(path);
    return file && this.following(file);
  }
}

function textAt(lines: readonly string[], { line, column, endLine, endColumn }: Location): string {
  const covered = lines
    .slice(line - 1, endLine)
    .map((text, i) => (line + i === endLine ? text.slice(0, endColumn) : text));
  return covered.join('\n').slice(column);
}

function followVisit(visit: Visit, caller: Visit | undefined, file: FollowedFile): Visit {
  const ranAt = visit.location;
  return {
    ...visit,
    caller,
    ranAt,
    get location() {
      return file.follow(ranAt);
    },
    get isEdited() {
      return !file.isGone && file.now(ranAt.line) === undefined;
    },
    valueAt(line, column, name = ranAt.file) {
      const isOld = isAsItRan(name);
      const ran = isOld ? line : file.inRun(line);
      const token = ran === undefined || file.isDoubted(ran) ? undefined : visit.valueAt(ran, column);
      if (!token) return undefined;
      const location = isOld ? file.inTextThatRan(token.location) : file.follow(token.location);
      return { value: token.value, location, text: textAt(isOld ? file.linesAsRun() : file.lines, location) };
    },
  };
}
