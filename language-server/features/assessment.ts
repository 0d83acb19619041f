/** The migration report, and a hover on each PyTorch or TensorFlow API while that is switched on. */
import { assess } from '../assess/assessment';
import { UseFinder } from '../assess/finder';
import { describeUse, formatAssessment } from '../assess/report';
import { expandPaths, type Problem } from '../files';
import { PYTHON_FILE } from '../workspace';
import type { Session } from '../session';
import { holds, linkWriter, pathOf, rangeOf } from './convert';
import type { Feature } from './feature';

export function assessment(session: Session): Feature {
  session.router.handle('graphstep/assess', ({ paths, format, linked }) => {
    const problems: Problem[] = [];
    const files = expandPaths(paths, PYTHON_FILE, problems);
    const workspace = session.workspaceOf(files[0] ?? paths[0] ?? '.');
    const [base = ''] = workspace.roots;
    return formatAssessment(assess(workspace, files, problems), format, base, linked ? linkWriter(base) : undefined);
  });

  return {
    hover({ textDocument, position }) {
      const path = pathOf(textDocument.uri);
      if (!session.settings.migration?.hovers || !path || !session.openPython().has(path)) return undefined;
      const workspace = session.workspaceOf(path);
      const file = workspace.file(path);
      const use = file && new UseFinder(workspace).usesIn(file).findLast((one) => holds(rangeOf(one), position));
      return use && { contents: { kind: 'markdown', value: describeUse(use) }, range: rangeOf(use) };
    },
  };
}
