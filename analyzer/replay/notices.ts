import { problemText } from '../run/problems';
import type { Run } from '../run/run';
import type { SourceFile } from '../source/program';

const LISTED_LINES = 10;

function sourceNotice({ recordedPath, localPath, changedLines }: SourceFile, rootOption: string): string[] {
  if (!localPath) return [`${recordedPath}: the source was not found. Give its folder as ${rootOption}.`];
  if (changedLines.length === 0) return [];
  const lines = changedLines.slice(0, LISTED_LINES).join(', ') + (changedLines.length > LISTED_LINES ? ', …' : '');
  const noun = changedLines.length === 1 ? 'line' : 'lines';
  return [`${localPath} has changed since the run, at ${noun} ${lines}. Changed lines are not replayed.`];
}

/** What the user should know about a dump and its sources, each told once. More turns up as more is read. */
export class Notices {
  private readonly told = new Set<string>();
  private problemsTold = 0;

  /** `rootOption` is the name under which the user can give a source root. */
  constructor(
    private readonly run: Run,
    private readonly rootOption: string,
  ) {}

  ofDump(): string[] {
    const { root, otherDumps, problems } = this.run;
    const choice = otherDumps.length > 0 ? [`Reading ${root}. Other dumps there: ${otherDumps.join(', ')}`] : [];
    const newProblems = problems.slice(this.problemsTold).map(problemText);
    this.problemsTold = problems.length;
    return [...this.untold(choice), ...newProblems];
  }

  ofSources(sources: readonly SourceFile[]): string[] {
    return this.untold(sources.flatMap((source) => sourceNotice(source, this.rootOption)));
  }

  private untold(notices: readonly string[]): string[] {
    const fresh = notices.filter((notice) => !this.told.has(notice));
    for (const notice of fresh) this.told.add(notice);
    return fresh;
  }
}
