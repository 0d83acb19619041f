/** What the two sources say of a passage that a difference comes from. */
import { groupBy } from '../../../common/collections';
import type { MeasuredCall } from '../measured';
import { both, type Both, type Side } from '../sides';
import type { Divergence, OperatorLocation, Setting } from '../types';
import type { Cause } from './causes';
import type { Passage } from './passages';
import type { Statement } from './statements';

const STOPS_GRADIENT = /stop_?gradient|stop_recording|detach|no_grad/gi;

const textsOf = ({ statements }: Passage): Both<string> =>
  both((side) => statements[side].map(({ text }) => text).join('\n'));

/** The statements of one side that the other's source lacks. The rest only ran in one of the two. */
export const novelIn = ({ statements, at }: Passage, side: Side): Statement[] =>
  statements[side].filter(({ text }) => !at[1 - side]!.hasInFunction(text));

export interface Edit {
  readonly passage: Passage;
  readonly edit?: Divergence['edit'];
  readonly settings: readonly Setting[];
  /** False where the runs took different ways through the same code, and nothing shows why. */
  readonly isKnown: boolean;
}

/** The headers of the branches and loops around a statement or just before it, innermost first. */
function headersOver(passage: Passage, { visit }: Statement): Passage[] {
  const headers: Passage[] = [];
  let { column } = visit.location;
  for (const earlier of passage.within.passages.slice(0, passage.index + 1).reverse()) {
    for (const { header, visit: other } of earlier.statements.flat()) {
      if (!header || other.location.column >= column + (other === visit ? 1 : 0)) continue;
      headers.push(earlier);
      if (header !== 'elif') column = other.location.column;
    }
  }
  return headers;
}

/** A statement that only one run came to is no edit if the other's source has it too. A header then decided it. */
export function editAt(
  { passage, settings }: Pick<Cause, 'passage' | 'settings'>,
  settingsOf: (passage: Passage) => Setting[],
): Edit {
  if (!passage.isEdited) return { passage, settings, isKnown: true };
  const [own, other] = passage.statements;
  const edit = own.length === 0 ? 'removed' : other.length === 0 ? 'inserted' : 'changed';
  const isNovel = novelIn(passage, 0).length + novelIn(passage, 1).length > 0;
  if (isNovel && ![...own, ...other].some(({ header }) => header)) return { passage, edit, settings, isKnown: true };
  const headers = [...own, ...other].flatMap((statement) => headersOver(passage, statement));
  const isChanged = ({ statements: [[a], [b]] }: Passage): boolean =>
    Boolean(a?.header && b?.header && a.text !== b.text);
  const edited = headers.find(isChanged);
  if (edited) return { passage: edited, edit: 'flow', settings: [], isKnown: true };
  const set = headers.find((header) => settingsOf(header).some(({ owner }) => !owner));
  if (set)
    return { passage: set, edit: 'flow', settings: settingsOf(set).filter(({ owner }) => !owner), isKnown: true };
  if (headers[0] && !isNovel) return { passage: headers[0], edit: 'flow', settings: [], isKnown: false };
  return { passage, edit, settings, isKnown: true };
}

/** One passage for each edit: those that add or remove a stop of the gradient, or else all. */
export function gradientSuspects(all: readonly Passage[]): { passages: Passage[]; stopsGradient: boolean } {
  const edited = all.filter(({ isEdited }) => isEdited);
  const keyOf = (passage: Passage): string => `${passage.at[0].visit.location.line} ${String(textsOf(passage))}`;
  const passages = [...groupBy(edited, keyOf).values()].map((alike) => alike.at(-1)!);
  const stopping = passages.filter((passage) => {
    const [own, other] = textsOf(passage).map((text) => text.match(STOPS_GRADIENT)?.length);
    return own !== other;
  });
  return stopping.length > 0 ? { passages: stopping, stopsGradient: true } : { passages, stopsGradient: false };
}

/** A line without operators stands at the last operator before it, or else at the call's first. */
export function placesOf(passage: Passage, { calls }: MeasuredCall): Both<OperatorLocation> {
  return both((side) => {
    const statement = (passage.isEdited && novelIn(passage, side)[0]) || passage.at[side];
    const { visit, code, run, launches, launchBefore } = statement;
    const first = { run, node: run.launched()[0] ?? calls[side].runs[0]!.graph.nodes[0]! };
    const { file, line } = visit.location;
    return { launch: launches[0] ?? launchBefore ?? first, visit, file, line, code, instance: visit.instance };
  });
}
