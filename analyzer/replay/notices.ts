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

  /** The notices that have not been told yet. */
  fresh(sources: readonly SourceFile[]): string[] {
    const { root, otherDumps, problems } = this.run;
    const standing = [
      ...(otherDumps.length > 0 ? [`Reading ${root}. Other dumps there: ${otherDumps.join(', ')}`] : []),
      ...sources.flatMap((source) => sourceNotice(source, this.rootOption)),
    ].filter((notice) => !this.told.has(notice));
    for (const notice of standing) this.told.add(notice);
    const newProblems = problems.slice(this.problemsTold).map(({ file, cause }) => `${file}: ${cause}`);
    this.problemsTold = problems.length;
    return [...standing, ...newProblems];
  }
}
