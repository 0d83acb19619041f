/** Findings in SARIF 2.1.0, which code-scanning services read. */
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { isWithin } from '../../analyzer/common/paths';
import { version } from '../../package.json';
import { displayPath } from '../files';
import type { FileSpan } from '../../analyzer/python/source-file';
import { rulePage } from '../rule-pages';
import { RULES } from './catalogue';
import type { LintReport } from './linter';

const LEVEL = { error: 'error', warning: 'warning', info: 'note', hint: 'note' };

export function toSarif({ findings, problems }: LintReport, base: string): object {
  const artifact = (file: string) =>
    isWithin(base, file)
      ? { uri: displayPath(file, base).split('/').map(encodeURIComponent).join('/'), uriBaseId: 'SRCROOT' }
      : { uri: pathToFileURL(file).href };
  const region = ({ line, column, endLine, endColumn }: FileSpan) => ({
    startLine: line,
    startColumn: column,
    endLine,
    endColumn,
  });
  const physical = (place: FileSpan) => ({ artifactLocation: artifact(place.file), region: region(place) });
  const codes = [...new Set(findings.map(({ code }) => code))].sort();

  const results = findings.map((finding) => ({
    ruleId: finding.code,
    ruleIndex: codes.indexOf(finding.code),
    level: LEVEL[finding.severity],
    message: { text: `${finding.message} (${finding.assumed})` },
    locations: [{ physicalLocation: physical(finding) }],
    relatedLocations: finding.callPath.map((step, id) => ({
      id,
      physicalLocation: physical(step),
      message: { text: step.message },
    })),
    fixes: finding.fix && [
      {
        description: { text: finding.fix.title },
        artifactChanges: [
          {
            artifactLocation: artifact(finding.file),
            replacements: finding.fix.edits.map(({ place, text }) => ({
              deletedRegion: region(place),
              insertedContent: { text },
            })),
          },
        ],
      },
    ],
  }));
  const rules = codes.map((id) => ({ id, name: RULES[id], helpUri: rulePage(id) }));
  const toolExecutionNotifications = problems.map(({ file, cause }) => ({
    level: 'error',
    message: { text: `Not checked in full: ${cause}` },
    locations: [{ physicalLocation: { artifactLocation: artifact(file) } }],
  }));
  return {
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'Graphstep', version, rules } },
        originalUriBaseIds: { SRCROOT: { uri: pathToFileURL(path.join(base, path.sep)).href } },
        invocations: [{ executionSuccessful: problems.length === 0, toolExecutionNotifications }],
        columnKind: 'utf16CodeUnits',
        results,
      },
    ],
  };
}
