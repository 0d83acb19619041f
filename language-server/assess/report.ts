/** An assessment as Markdown, CSV or JSON. */
import { stringify } from 'csv-stringify/sync';
import { displayPath } from '../files';
import { escaped, type PlaceWriter, table } from '../markdown';
import type { AssessmentFormat } from '../../protocol/language';
import type { Assessment, Entry } from './assessment';
import { CHECKED_WITH } from './checks';
import { type Counterpart, type Mapping, mappingOf, type Status, STATUSES, troublesOf } from './mapping';
import type { Use } from './reader';

const TITLES: Record<Status, string> = {
  unmapped: 'No known mapping',
  unassessed: 'Not assessed',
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
const UNASSESSED =
  'These are calls into other libraries, whose code was not read. One that builds on PyTorch or TensorFlow needs a replacement.';
const CHECKED = `Counterparts were tried with example calls in ${CHECKED_WITH}. Other devices are as their documentation gives them. A note is about the first counterpart.`;
const CREDIT =
  'The mappings are from the MindSpore documentation (Copyright Huawei Technologies Co., Ltd, Apache License 2.0).';

const ways = `${UNMAPPED}\n\n${REMEDIES.map((remedy, i) => `${i + 1}. ${remedy}`).join('\n')}`;

function counterpartText({ api, verdict, devices, checked }: Counterpart, isOneOfSeveral: boolean): string {
  const named = String(devices) === 'CPU' ? 'runs on CPU' : devices.join(', ');
  const where = named ? [devices.includes('CPU') ? named : `${named} only`] : [];
  const facts = [
    ...(checked === 'no-cpu' && where.length === 0 ? ['not on CPU'] : where),
    ...(isOneOfSeveral && verdict === 'differs' ? [verdict] : []),
  ];
  return `\`${api}\`${facts.length > 0 ? ` (${facts.join('; ')})` : ''}`;
}

const counterparts = ({ counterparts: all }: Mapping): string =>
  all.map((one) => counterpartText(one, all.length > 1)).join(', ');

function summary({ entries }: Assessment): Record<Status | 'uncertain', { apis: number; uses: number }> {
  const counted = (wanted: Status | 'uncertain') => {
    const own = entries.filter(({ status, uncertain }) => (uncertain ? 'uncertain' : status) === wanted);
    return { apis: own.length, uses: own.reduce((sum, { uses }) => sum + uses.length, 0) };
  };
  return {
    mapped: counted('mapped'),
    differs: counted('differs'),
    unmapped: counted('unmapped'),
    unassessed: counted('unassessed'),
    uncertain: counted('uncertain'),
  };
}

function toMarkdown(assessment: Assessment, base: string, place: PlaceWriter): string {
  const { files, entries, problems } = assessment;
  const section = (title: string, lead: string, own: readonly Entry[]) => {
    const rows = own.map((entry) => {
      const status = entry.uncertain ? [`${TITLES[entry.status]}.`] : [];
      const places = new Set(entry.uses.map(({ file, line }) => place(file, line)));
      const notes = [...status, ...entry.notes].join(' ');
      return [`\`${entry.api}\``, counterparts(entry), entry.uses.length, [...places].join(', '), notes];
    });
    return own.length === 0 ? [] : [`## ${title}`, lead, table(['API', 'MindSpore', 'Uses', 'Places', 'Notes'], rows)];
  };
  const leads = {
    unmapped: ways,
    unassessed: UNASSESSED,
    differs: 'A difference may be a renamed parameter, or another result.',
    mapped: '',
  };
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
    CHECKED,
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
    notes: [...entry.notes, ...(entry.status === 'unmapped' ? REMEDIES : [])].join(' '),
    devices: entry.counterparts.map(({ devices }) => devices.join(' ')).join('; '),
  }));
  const columns = ['api', 'status', 'uncertain', 'mindspore', 'count', 'places', 'notes', 'devices'];
  return stringify(rows, { header: true, columns, escape_formulas: true }).trimEnd();
}

function toJson(assessment: Assessment, base: string): string {
  const apis = assessment.entries.map((entry) => ({
    api: entry.api,
    status: entry.status,
    uncertain: entry.uncertain,
    mindspore: entry.counterparts,
    notes: entry.notes,
    count: entry.uses.length,
    places: entry.uses.map(({ file, line, column, keywords }) => ({
      file: displayPath(file, base),
      line,
      column,
      parameters: [...troublesOf(entry.api, keywords).keys()],
    })),
  }));
  const problems = assessment.problems.map(({ file, cause }) => ({ file: displayPath(file, base), cause }));
  const { files } = assessment;
  return JSON.stringify(
    { files, summary: summary(assessment), apis, remedies: REMEDIES, notes: [CHECKED, UNCERTAIN, CREDIT], problems },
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
  const mapping = mappingOf(use.api, [use.keywords]);
  const heading = `**${TITLES[mapping.status]}:** \`${use.api}\``;
  const lead = mapping.status === 'unmapped' ? [ways] : mapping.status === 'unassessed' ? [UNASSESSED] : [];
  const parts = [mapping.counterparts.length > 0 ? `${heading} → ${counterparts(mapping)}` : heading, ...lead];
  return [...parts, ...mapping.notes, ...(use.uncertain ? [UNCERTAIN] : [])].join('\n\n');
}
