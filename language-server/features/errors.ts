/** Explains a failure, and marks its line until that file is edited or the next one is explained. */
import { type Diagnostic, DiagnosticSeverity, type InlayHint } from 'vscode-languageserver';
import type { Log } from '../explain/blocks';
import { explain, type Explanation } from '../explain/explanation';
import { filterRecords, formatRecord, rdrFiles, readLogs } from '../explain/logs';
import { describeOperator, headline, toMarkdown } from '../explain/report';
import type { Problem } from '../files';
import type { LogSource } from '../../protocol/language';
import { rulePage } from '../rule-pages';
import type { Session } from '../session';
import type { Located } from '../sources';
import { holds, linkWriter, locationOf, pathOf, rangeOf } from './convert';
import type { Feature } from './feature';

function diagnosticOf({ failure, frames, operator, origin }: Explanation, location: Located): Diagnostic {
  const { stage, cause, nextStep, rule, rank } = failure;
  const lines = [
    headline(failure),
    operator && `Inputs: ${describeOperator(operator)}`,
    cause && `Likely cause: ${cause}`,
    nextStep && `Next step: ${nextStep}`,
    location.state === 'changed' && 'This line has changed since the run.',
  ];
  return {
    range: rangeOf(location),
    severity: DiagnosticSeverity.Error,
    source: rank === undefined ? 'graphstep run' : `graphstep run, rank ${rank}`,
    code: stage,
    codeDescription: rule && { href: rulePage(rule) },
    message: lines.filter(Boolean).join('\n'),
    relatedInformation: frames
      .filter(({ state }) => state !== 'absent')
      .map((frame) => ({ location: locationOf(frame), message: `${origin}: ${frame.code ?? ''}` })),
  };
}

export function errors(session: Session): Feature {
  const { connection, documents, router } = session;
  let marked: { file: string; line: number; shapes?: string } | undefined;

  function logsOf(source: LogSource): Log[] {
    const problems: Problem[] = [];
    const logs = 'text' in source ? [source] : readLogs(source.paths, problems);
    for (const { file, cause } of problems.slice(0, 3)) session.warn(`${file} cannot be read: ${cause}`);
    return logs;
  }

  function mark(explanation: Explanation | undefined): void {
    const { location, operator } = explanation ?? {};
    const isHere = explanation && location && location.state !== 'absent';
    marked = isHere
      ? { file: location.file, line: location.line - 1, shapes: operator && describeOperator(operator) }
      : undefined;
    session.diagnostics.publish(
      'errors',
      new Map(isHere ? [[location.file, [diagnosticOf(explanation, location)]]] : []),
    );
    session.refreshHints();
  }

  router.handle('graphstep/explain', ({ source, latest }) => {
    const explanation = explain(logsOf(source), { roots: session.roots, latest });
    mark(explanation);
    if (!explanation) return null;
    const { location } = explanation;
    const report = toMarkdown(explanation, linkWriter(session.roots[0] ?? ''));
    return { report, place: marked && location && { file: location.file, line: location.line } };
  });
  router.handle('graphstep/clearExplanation', () => {
    mark(undefined);
    return null;
  });
  router.handle('graphstep/filterLog', ({ source, filter }) => {
    const records = filterRecords(logsOf(source), filter);
    return {
      text: records.map(formatRecord).join('\n'),
      modules: [...new Set(records.map(({ module }) => module))].sort(),
    };
  });
  router.handle('graphstep/rdrFiles', ({ folder }) => rdrFiles(folder));

  router.add(
    connection.languages.inlayHint.on(({ textDocument: { uri }, range }): InlayHint[] => {
      if (!marked?.shapes || marked.file !== pathOf(uri)) return [];
      // The failed expression may end inside a larger one, so the hint goes to the end of the line.
      const { line, shapes } = marked;
      const text = documents
        .get(uri)
        ?.getText({ start: { line, character: 0 }, end: { line: line + 1, character: 0 } });
      const position = { line, character: text?.trimEnd().length ?? 0 };
      return text && holds(range, position) ? [{ position, label: shapes, paddingLeft: true }] : [];
    }),
  );
  // Opening a document is reported as a change too.
  const versions = new WeakMap<object, number>();
  documents.onDidOpen(({ document }) => versions.set(document, document.version));
  documents.onDidChangeContent(({ document }) => {
    if (versions.get(document) !== document.version && marked?.file === pathOf(document.uri)) mark(undefined);
  });
  return {};
}
