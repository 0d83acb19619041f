/** An explanation as Markdown for the editor, as text, or as JSON. */
import { displayPath } from '../files';
import { escaped, fenced, type PlaceWriter } from '../markdown';
import type { Located } from '../sources';
import type { Explanation } from './explanation';
import type { FailingOperator } from './failure-graph';
import type { Failure } from './failures';
import type { Part } from './parts';

const MOST_OTHERS = 20;
const UNKNOWN = 'Graphstep does not know this error.';
const CAVEATS = {
  found: '',
  changed: ' (the file has changed since)',
  absent: ' (the file cannot be read on this machine)',
};

export const headline = ({ type, message }: Failure): string =>
  [type, message].filter(Boolean).join(': ') || 'The report is cut off.';

export const describeOperator = ({ name, inputs }: FailingOperator): string =>
  `${name} got ${inputs.join(', ') || 'no inputs'}`;

function title({ stage, rank }: Failure): string {
  const kind = stage === 'unknown' ? 'Error' : `${stage[0]!.toUpperCase()}${stage.slice(1)} error`;
  return rank === undefined ? kind : `${kind} on rank ${rank}`;
}

function summary(failure: Failure): string {
  const who = failure.rank === undefined ? '' : `rank ${failure.rank}: `;
  return `${failure.followsOn ? '(follow-on) ' : ''}${who}${headline(failure).split('\n')[0]!.slice(0, 200)}`;
}

function partsOf({ parts, traceback }: Failure): (Omit<Part, 'lines'> & { text: string })[] {
  const python = { title: 'Python traceback', lines: traceback, folded: parts.length > 0 };
  return [...parts, python]
    .map(({ title, lines, folded }) => ({ title, text: lines.join('\n').replace(/^\n+/, '').trimEnd(), folded }))
    .filter(({ text }) => text !== '');
}

export function toMarkdown(
  { failure, location, origin, frames, operator, others }: Explanation,
  place: PlaceWriter,
): string {
  const link = ({ file, line, state }: Located) =>
    state === 'absent' ? escaped(`${file}:${line}`) : place(file, line);
  const inLog = ({ file, line }: Failure) => (file ? ` ${place(file, line)}` : '');
  const facts = [
    location && `**Where:** ${link(location)}${CAVEATS[location.state]}, by the ${origin}`,
    operator && `**Inputs:** ${escaped(describeOperator(operator))}, by ${place(operator.file, operator.line)}`,
    failure.cause ? `**Likely cause:** ${failure.cause}` : UNKNOWN,
    failure.nextStep && `**Next step:** ${failure.nextStep}`,
    failure.file && `**In the log:**${inLog(failure)}`,
  ];
  const own = frames.filter(({ library }) => !library);
  const sections = partsOf(failure).map(({ title, text, folded }) => {
    const name = title.replace(/[<>&]/g, '');
    return `<details${folded ? '' : ' open'}><summary>${name}</summary>\n\n${fenced(text)}\n\n</details>`;
  });
  return [
    `# ${title(failure)}`,
    fenced(headline(failure)),
    ...facts,
    own.length > 1 && own.map((frame, i) => `${i + 1}. ${link(frame)} ${escaped(frame.code ?? '')}`).join('\n'),
    ...sections,
    others.length > 0 && `## Other errors: ${others.length}`,
    others
      .slice(0, MOST_OTHERS)
      .map((other) => `- ${escaped(summary(other))}${inLog(other)}`)
      .join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** With `full`, the folded parts are printed too. */
export function toText(
  { failure, location, origin, operator, others }: Explanation,
  base: string,
  full: boolean,
): string {
  const at = (file: string, line: number) => `${displayPath(file, base)}:${line}`;
  const indented = (text: string) => text.replace(/^(?=.)/gm, '    ');
  const inLog = ({ file, line }: Failure) => (file ? ` (${at(file, line)})` : '');
  return [
    `${title(failure)}${inLog(failure)}\n${indented(headline(failure))}\n`,
    location && `Where: ${at(location.file, location.line)}${CAVEATS[location.state]}, by the ${origin}`,
    location?.code && indented(location.code),
    operator && `Inputs: ${describeOperator(operator)}`,
    failure.cause ? `Likely cause: ${failure.cause}${failure.rule ? ` (${failure.rule})` : ''}` : UNKNOWN,
    failure.nextStep && `Next step: ${failure.nextStep}`,
    ...partsOf(failure).map(({ title, text, folded }) =>
      folded && !full ? `\n${title}: folded, see --full` : `\n${title}:\n${indented(text)}`,
    ),
    others.length > 0 && `\nOther errors: ${others.length}`,
    ...others.slice(0, MOST_OTHERS).map((other) => indented(summary(other) + inLog(other))),
  ]
    .filter(Boolean)
    .join('\n');
}

export function toJson({ failure, location, origin, frames, operator, others }: Explanation, base: string): object {
  const place = ({ file, line, column, state, code }: Located) => ({
    file: displayPath(file, base),
    line,
    column,
    state,
    code,
  });
  const brief = ({ stage, type, message, rank, time, followsOn, file, line }: Failure) => ({
    category: stage,
    type,
    message,
    rank,
    time,
    followsOn,
    log: { file: file && displayPath(file, base), line },
  });
  const { cause, nextStep, rule } = failure;
  return {
    error: {
      ...brief(failure),
      cause,
      nextStep,
      rule,
      location: location && { ...place(location), origin },
      frames: frames.map((frame) => ({ ...place(frame), library: frame.library })),
      operator: operator && { name: operator.name, inputs: operator.inputs },
      parts: partsOf(failure),
    },
    others: others.map(brief),
  };
}
