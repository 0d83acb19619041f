/** An assessment as Markdown, CSV or JSON. */
import { stringify } from 'csv-stringify/sync';
import { displayPath } from '../files';
import { escaped, type PlaceWriter, table } from '../markdown';
import type { AssessmentFormat } from '../../protocol/language';
import type { Assessment, Entry } from './assessment';
import { type Mapping, mappingOf, type Status, STATUSES } from './mapping';
import type { Use } from './reader';

const TITLES: Record<Status, string> = {
  unmapped: 'No known mapping',
  differs: 'Mapped with differences',
  mapped: 'Mapped',
};
const REMEDIES = [
  'Compose it from the operators that MindSpore has.',
  'Use a near equivalent, and compare the results.',
  'Write it as an `ops.Custom` operator.',
  'Ask the MindSpore project for it.',
];
const UNMAPPED = 'The tables do not list it, which does not show that MindSpore lacks it. If it does, cheapest first:';
const UNCERTAIN = "Tensor methods on untyped values are uncertain: only the method's name says that it is PyTorch's.";
const CREDIT =
  'The mappings are from the MindSpore documentation (Copyright Huawei Technologies Co., Ltd, Apache License 2.0).';

const ways = `${UNMAPPED}\n\n${REMEDIES.map((remedy, i) => `${i + 1}. ${remedy}`).join('\n')}`;

const counterparts = ({ counterparts: all }: Mapping): string =>
  all.map(({ api, verdict }) => `\`${api}\`${all.length > 1 ? ` (${verdict})` : ''}`).join(', ');

function notesOf({ notes }: Mapping, uses: readonly Use[]): string[] {
  const parameters = [...new Set(uses.flatMap((use) => use.parameters))].map((name) => `\`${name}\``);
  return parameters.length > 0 ? [...notes, `MindSpore may not take ${parameters.join(', ')}.`] : [...notes];
}

function summary({ entries }: Assessment): Record<Status | 'uncertain', { apis: number; uses: number }> {
  const counted = (wanted: Status | 'uncertain') => {
    const own = entries.filter(({ status, uncertain }) => (uncertain ? 'uncertain' : status) === wanted);
    return { apis: own.length, uses: own.reduce((sum, { uses }) => sum + uses.length, 0) };
  };
  return {
    mapped: counted('mapped'),
    differs: counted('differs'),
    unmapped: counted('unmapped'),
    uncertain: counted('uncertain'),
  };
}

function toMarkdown(assessment: Assessment, base: string, place: PlaceWriter): string {
  const { files, entries, problems } = assessment;
  const section = (title: string, lead: string, own: readonly Entry[]) => {
    const rows = own.map((entry) => {
      const status = entry.uncertain ? [`${TITLES[entry.status]}.`] : [];
      const places = new Set(entry.uses.map(({ file, line }) => place(file, line)));
      const notes = [...status, ...notesOf(entry, entry.uses)].join(' ');
      return [`\`${entry.api}\``, counterparts(entry), entry.uses.length, [...places].join(', '), notes];
    });
    return own.length === 0 ? [] : [`## ${title}`, lead, table(['API', 'MindSpore', 'Uses', 'Places', 'Notes'], rows)];
  };
  const leads = { unmapped: ways, differs: 'A difference may be a renamed parameter, or another result.', mapped: '' };
  const counts = Object.entries(summary(assessment)).map(([key, { apis, uses }]) => [
    TITLES[key as Status] ?? 'Uncertain',
    apis,
    uses,
  ]);
  return [
    '# Migration assessment',
    `Python files read: ${files}.${entries.length === 0 ? ' No use of PyTorch or TensorFlow was found.' : ''}`,
    ...problems.map(({ file, cause }) => `**Not read in full:** ${escaped(`${displayPath(file, base)}: ${cause}`)}`),
    table(['Status', 'APIs', 'Uses'], counts),
    UNCERTAIN,
    ...STATUSES.flatMap((wanted) =>
      section(
        TITLES[wanted],
        leads[wanted],
        entries.filter(({ status, uncertain }) => status === wanted && !uncertain),
      ),
    ),
    ...section(
      'Uncertain',
      '',
      entries.filter(({ uncertain }) => uncertain),
    ),
    CREDIT,
  ]
    .filter((part) => part !== '')
    .join('\n\n');
}

function toCsv({ entries }: Assessment, base: string): string {
  const rows = entries.map((entry) => ({
    api: entry.api,
    status: entry.status,
    uncertain: String(entry.uncertain),
    mindspore: entry.counterparts.map(({ api }) => api).join('; '),
    count: entry.uses.length,
    places: entry.uses.map(({ file, line }) => `${displayPath(file, base)}:${line}`).join('; '),
    notes: (entry.status === 'unmapped' ? REMEDIES : notesOf(entry, entry.uses)).join(' '),
  }));
  const columns = ['api', 'status', 'uncertain', 'mindspore', 'count', 'places', 'notes'];
  return stringify(rows, { header: true, columns, escape_formulas: true }).trimEnd();
}

function toJson(assessment: Assessment, base: string): string {
  const apis = assessment.entries.map((entry) => ({
    api: entry.api,
    status: entry.status,
    uncertain: entry.uncertain,
    mindspore: entry.counterparts,
    notes: notesOf(entry, entry.uses),
    count: entry.uses.length,
    places: entry.uses.map(({ file, line, column, parameters }) => ({
      file: displayPath(file, base),
      line,
      column,
      parameters,
    })),
  }));
  const problems = assessment.problems.map(({ file, cause }) => ({ file: displayPath(file, base), cause }));
  const { files } = assessment;
  return JSON.stringify(
    { files, summary: summary(assessment), apis, remedies: REMEDIES, notes: [UNCERTAIN, CREDIT], problems },
    null,
    2,
  );
}

/** Paths are written relative to `base`. */
export function formatAssessment(
  assessment: Assessment,
  format: AssessmentFormat,
  base: string,
  place?: PlaceWriter,
): string {
  if (format !== 'markdown') return (format === 'csv' ? toCsv : toJson)(assessment, base);
  return toMarkdown(assessment, base, place ?? ((file, line) => escaped(`${displayPath(file, base)}:${line}`)));
}

export function describeUse(use: Use): string {
  const mapping = mappingOf(use.api);
  const heading = `**${TITLES[mapping.status]}:** \`${use.api}\``;
  const parts = mapping.status === 'unmapped' ? [heading, ways] : [`${heading} → ${counterparts(mapping)}`];
  return [...parts, ...notesOf(mapping, [use]), ...(use.uncertain ? [UNCERTAIN] : [])].join('\n\n');
}
