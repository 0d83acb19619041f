import { displayPath } from '../../language-server/files';
import type { Level, LintSettings } from '../../language-server/lint/assumptions';
import { type Finding, SEVERITIES } from '../../language-server/lint/finding';
import { Linter } from '../../language-server/lint/linter';
import { toSarif } from '../../language-server/lint/sarif';
import { openPaths } from '../../language-server/workspace';
import { ExitCode } from '../exit-code';
import { print, printJson, warn } from '../output';
import { percentProgress, showProgress } from '../progress';

export interface LintOptions {
  mindspore?: string;
  mode?: LintSettings['mode'];
  syntaxLevel?: Level;
  json?: boolean;
  sarif?: boolean;
}

const shown = (file: string): string => displayPath(file, process.cwd());
const where = ({ file, line, column }: Pick<Finding, 'file' | 'line' | 'column'>): string =>
  `${shown(file)}:${line}:${column}`;

const toJson = ({ file, line, column, endLine, endColumn, code, severity, message, assumed, callPath }: Finding) => ({
  file: shown(file),
  line,
  column,
  endLine,
  endColumn,
  code,
  severity,
  message,
  assumed,
  callPath: callPath.map((step) => ({ file: shown(step.file), line: step.line, message: step.message })),
});

function printText(findings: readonly Finding[], files: number): void {
  for (const finding of findings) {
    print(`${where(finding)}: ${finding.severity} ${finding.code}: ${finding.message} (${finding.assumed})`);
    for (const step of finding.callPath) print(`    ${where(step)}: ${step.message}`);
  }
  const counts = SEVERITIES.map((name) => `${name}: ${findings.filter(({ severity }) => severity === name).length}`);
  print(`Files checked: ${files}, ${counts.join(', ')}`);
}

export async function lint(paths: string[], options: LintOptions): Promise<ExitCode> {
  const { workspace, files, problems: unlisted } = await openPaths(paths);
  const linter = new Linter(workspace, { version: options.mindspore, mode: options.mode, level: options.syntaxLevel });
  const report = linter.check(files, Infinity, percentProgress('Checking'));
  showProgress('');
  const { findings, uncheckedCells } = report;
  const problems = [...unlisted, ...report.problems];

  if (options.sarif) printJson(toSarif({ ...report, problems }, process.cwd()));
  else if (options.json) {
    printJson({
      findings: findings.map(toJson),
      problems: problems.map(({ file, cause }) => ({ file: shown(file), cause })),
      mindspore: linter.version.text,
      uncheckedCells,
    });
  } else printText(findings, files.length);

  if (!options.mindspore) warn(`Checked for MindSpore ${linter.version.text} (${linter.version.origin}).`);
  if (uncheckedCells > 0) {
    warn(
      `Cells not checked, since nothing puts them in graph mode: ${uncheckedCells}. Pass --mode graph to check them.`,
    );
  }
  for (const { file, cause } of problems) warn(`${shown(file)} was not checked in full: ${cause}`);
  if (findings.some(({ severity }) => severity === 'error' || severity === 'warning')) return ExitCode.findings;
  return problems.length > 0 ? ExitCode.couldNotTell : ExitCode.clean;
}
