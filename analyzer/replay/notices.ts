import { plural } from '../common/text';
import { problemText, type Run } from '../run/run';
import type { SourceFile } from '../source/program';

const LISTED_LINES = 10;

function changeNotice({ localPath, changedLines, editedLines = [] }: SourceFile): string[] {
  if (changedLines.length + editedLines.length === 0) return [];
  if (editedLines.length === 0)
    return [`${localPath} has lost lines since the run. Record again to replay it as it is.`];
  const lines = editedLines.slice(0, LISTED_LINES).join(', ') + (editedLines.length > LISTED_LINES ? ', …' : '');
  const noun = plural(editedLines.length, 'line');
  return [`${localPath} has changed since the run, at ${noun} ${lines}. Record again to replay the changed lines.`];
}

function sourceNotice(source: SourceFile, rootOption: string): string[] {
  const { recordedPath, localPath, unreadable, isPartlyChecked } = source;
  if (unreadable) return [`${unreadable}.${localPath ? " The recording's copy is shown." : ''}`];
  if (!localPath) return [`${recordedPath}: the source was not found. Give its folder as ${rootOption}.`];
  const limit = `${localPath} may have been edited since the run. The dump quotes only some of its lines, so a change to another may go unnoticed.`;
  return [...changeNotice(source), ...(isPartlyChecked ? [limit] : [])];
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
