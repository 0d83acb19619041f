/** Graph-mode findings as diagnostics of the open files and of the code that they compile, with their quick fixes. */
import { type CodeAction, CodeActionTriggerKind, type Diagnostic, DiagnosticSeverity } from 'vscode-languageserver';
import { UserError } from '../../analyzer/common/errors';
import { ensure, groupBy } from '../../analyzer/common/collections';
import type { LintSettings } from '../lint/assumptions';
import { distinct, type Finding, type Fix } from '../lint/finding';
import { Linter } from '../lint/linter';
import { silencingFix } from '../lint/silence';
import type { Settings } from '../../protocol/language';
import type { Workspace } from '../workspace';
import { rulePage } from '../rule-pages';
import type { Session } from '../session';
import { locationOf, pathOf, rangeOf } from './convert';
import type { Feature } from './feature';

const TYPING_PAUSE_MS = 150;
const LONGER_PAUSE_MS = 400;
/** In a large library nearly every file imports any other indirectly, and typing must not wait for them all. */
const MOST_IMPORTERS = 30;
/** Go to Definition often opens a library's files, which are not the user's to fix. */
const INSTALLED = /[\\/](site|dist)-packages[\\/]/;
const SEVERITY = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  info: DiagnosticSeverity.Information,
  hint: DiagnosticSeverity.Hint,
};

function lintSettings({ mindspore }: Settings): LintSettings {
  // As a number, 2.10 cannot be told from 2.1.
  if (typeof mindspore?.version === 'number')
    throw new UserError('Give the MindSpore version as text, such as "2.10".');
  return {
    version: mindspore?.version,
    mode: (['graph', 'pynative'] as const).find((mode) => mode === mindspore?.mode),
    level: (['lax', 'strict'] as const).find((level) => level === mindspore?.syntaxLevel),
  };
}

const diagnosticOf = (finding: Finding): Diagnostic => ({
  range: rangeOf(finding),
  severity: SEVERITY[finding.severity],
  source: 'graphstep',
  code: finding.code,
  codeDescription: { href: rulePage(finding.code) },
  message: `${finding.message} (${finding.assumed})`,
  relatedInformation: finding.callPath.map((step) => ({ location: locationOf(step), message: step.message })),
});

const actionOf = (uri: string, finding: Finding, fix: Fix): CodeAction => ({
  title: fix.title,
  kind: 'quickfix',
  diagnostics: [diagnosticOf(finding)],
  isPreferred: fix === finding.fix,
  edit: { changes: { [uri]: fix.edits.map(({ place, text }) => ({ range: rangeOf(place), newText: text })) } },
});

export function checks(session: Session): Feature {
  const linters = new Map<Workspace, Linter>();
  let findings = new Map<string, Finding[]>();
  /** The text that each finding's line had when it was published. */
  let lines = new Map<Finding, string | undefined>();
  let pending: NodeJS.Timeout | undefined;
  /** A setting was refused. The user has been told, and nothing is checked until it changes. */
  let refused = false;

  const openFiles = () => [...session.openPython().keys()].filter((file) => !INSTALLED.test(file));

  function lineOf({ file, line }: Finding): string | undefined {
    const source = session.workspaceOf(file).file(file);
    return source?.textOf(source.lineExtent(line));
  }

  function find(files: string[], mostImporters: number): Finding[] {
    if (refused || session.settings.checks?.enabled === false) return [];
    try {
      return [...groupBy(files, (file) => session.workspaceOf(file))].flatMap(([workspace, own]) => {
        const linter = ensure(linters, workspace, () => new Linter(workspace, lintSettings(session.settings)));
        return linter.check(own, mostImporters).findings;
      });
    } catch (error) {
      refused = error instanceof UserError;
      if (error instanceof UserError) session.warn(error.message);
      else session.connection.console.error(String((error as Error).stack));
      return [];
    }
  }

  function publish(found: Finding[], open: string[]): void {
    findings = groupBy(distinct(found), ({ file }) => file);
    lines = new Map(found.map((finding) => [finding, lineOf(finding)]));
    const files = new Set([...open, ...findings.keys()]);
    session.diagnostics.publish(
      'checks',
      new Map([...files].map((file) => [file, findings.get(file)?.map(diagnosticOf) ?? []])),
    );
  }

  function check(): void {
    clearTimeout(pending);
    pending = undefined;
    const open = openFiles();
    publish(find(open, MOST_IMPORTERS), open);
  }

  /** Leaves the importers for a longer pause. Until then a finding stays if its line is as it was. */
  function checkOpenFiles(): void {
    const open = openFiles();
    const standing = [...lines].filter(([finding, text]) => lineOf(finding) === text).map(([finding]) => finding);
    publish([...find(open, 0), ...standing], open);
    pending = setTimeout(check, LONGER_PAUSE_MS);
  }

  function schedule(): void {
    clearTimeout(pending);
    pending = setTimeout(checkOpenFiles, TYPING_PAUSE_MS);
  }

  session.on('python', schedule);
  session.on('shutdown', () => clearTimeout(pending));
  session.on('reset', () => {
    linters.clear();
    lines.clear();
    refused = false;
    schedule();
  });

  return {
    codeActions({ textDocument: { uri }, range, context }) {
      const path = pathOf(uri);
      // An edit drawn from an earlier text would land in the wrong place, so a pending check comes first. Only the
      // editor's own request, away from any diagnostic, goes without: it comes at each key press.
      const isIdle = context.triggerKind === CodeActionTriggerKind.Automatic && context.diagnostics.length === 0;
      if (pending && !isIdle) check();
      const here = (!pending && path && findings.get(path)) || [];
      return here
        .filter(({ line }) => range.start.line < line && line <= range.end.line + 1)
        .flatMap((finding) => {
          const file = session.workspaceOf(finding.file).file(finding.file);
          const fixes = [finding.fix, file && silencingFix(file, finding)];
          return fixes.flatMap((fix) => (fix ? actionOf(uri, finding, fix) : []));
        });
    },
  };
}
