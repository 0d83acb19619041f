/** Checks files of a workspace, and after an edit checks again only what the edit can change. */
import type { Problem } from '../files';
import type { SourceFile } from '../../analyzer/python/source-file';
import type { Workspace } from '../workspace';
import { assume, type LintSettings } from './assumptions';
import { distinct, type Finding } from './finding';
import { analyse } from './flow/roots';
import { Project, sameFacts } from './project';
import { isSilenced } from './silence';
import { detectVersion, parseVersion, type Version } from './version';

/** A file without these words starts no compilation. It may still be reached from one that does. */
const MAY_COMPILE = /mindspore|\bconstruct\b|\bjit\b/;

interface Result {
  readonly findings: readonly Finding[];
  /** The versions of the files that it was drawn from. */
  readonly read: readonly SourceFile[];
  readonly uncheckedCells: number;
  readonly problem?: string;
}

export interface LintReport {
  readonly findings: readonly Finding[];
  readonly problems: readonly Problem[];
  /** Cells that were left alone because nothing says that they run in graph mode. */
  readonly uncheckedCells: number;
}

export class Linter {
  readonly version: Version;
  private project?: Project;
  private readonly results = new Map<string, Result>();

  constructor(
    private readonly workspace: Workspace,
    private readonly settings: LintSettings,
  ) {
    this.version = settings.version ? parseVersion(settings.version, 'as given') : detectVersion(workspace.roots);
  }

  /**
   * The findings in these files, and those in the code that they compile. Their compilation may start in a file that
   * imports them, of which the nearest `mostImporters` are walked.
   */
  check(paths: readonly string[], mostImporters = Infinity, onProgress?: (fraction: number) => void): LintReport {
    const project = this.currentProject(paths);
    const wanted = new Set(paths);
    const findings: Finding[] = [];
    const problems: Problem[] = [];
    let uncheckedCells = 0;
    const all = [...project.withImporters(paths)].slice(0, wanted.size + mostImporters);
    for (const [done, path] of all.entries()) {
      onProgress?.(done / all.length);
      const file = this.workspace.file(path);
      const result = file && MAY_COMPILE.test(file.text) ? this.resultFor(file, project) : undefined;
      for (const found of result?.findings ?? []) if (wanted.has(path) || wanted.has(found.file)) findings.push(found);
      if (!wanted.has(path)) continue;
      uncheckedCells += result?.uncheckedCells ?? 0;
      const cause = file ? result?.problem : this.workspace.unreadable.get(path);
      if (cause) problems.push({ file: path, cause });
    }
    return { findings: distinct(findings), problems, uncheckedCells };
  }

  private currentProject(extra: readonly string[]): Project {
    const paths = [...new Set([...this.workspace.list(), ...extra])].filter((path) => this.workspace.file(path));
    const known = this.project?.files;
    const isKnown = (path: string) => known?.has(path) && sameFacts(known.get(path)!, this.workspace.file(path)!);
    if (this.project && known?.size === paths.length && paths.every(isKnown)) return this.project;
    this.results.clear();
    return (this.project = new Project(this.workspace, paths));
  }

  private resultFor(file: SourceFile, project: Project): Result {
    const cached = this.results.get(file.path);
    if (cached?.read.every((read) => this.workspace.file(read.path) === read)) return cached;
    const result = this.analysed(file, project);
    this.results.set(file.path, result);
    return result;
  }

  private analysed(file: SourceFile, project: Project): Result {
    const assumptions = assume(this.version, project.switchesFor(file.path), this.settings);
    try {
      const { findings, modules, uncheckedCells } = analyse(file, this.workspace, project, assumptions);
      return {
        findings: distinct(findings).filter((found) => !isSilenced(this.workspace.file(found.file) ?? file, found)),
        read: [...modules.keys()],
        uncheckedCells: assumptions.modeIsDefault ? uncheckedCells : 0,
        problem: file.syntaxProblem,
      };
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      return { findings: [], read: [file], uncheckedCells: 0, problem: 'its code is nested too deeply' };
    }
  }
}
