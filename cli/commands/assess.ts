import { assess } from '../../language-server/assess/assessment';
import { formatAssessment } from '../../language-server/assess/report';
import type { AssessmentFormat } from '../../protocol/language';
import { openPaths } from '../../language-server/workspace';
import { ExitCode } from '../exit-code';
import { print, warn } from '../output';
import { percentProgress, showProgress } from '../progress';

export interface AssessOptions {
  format: AssessmentFormat;
}

export async function assessPaths(paths: string[], { format }: AssessOptions): Promise<ExitCode> {
  const { workspace, files, problems } = await openPaths(paths);
  const assessment = assess(workspace, files, problems, percentProgress('Reading'));
  showProgress('');
  print(formatAssessment(assessment, format, process.cwd()));
  for (const { file, cause } of assessment.problems) warn(`${file} was not read in full: ${cause}`);
  if (assessment.entries.some(({ status, uncertain }) => status === 'unmapped' && !uncertain)) return ExitCode.findings;
  const isPartial = assessment.problems.length > 0 || assessment.entries.some(({ status }) => status === 'unassessed');
  return isPartial ? ExitCode.couldNotTell : ExitCode.clean;
}
