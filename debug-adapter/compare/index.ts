/** Finds where the run parts from its baseline, and serves the baseline's side of that place. */
import { counted } from '../../analyzer/common/text';
import { display } from '../../analyzer/replay/display';
import type { Frame } from '../../analyzer/replay/frame';
import { DIVERGES } from '../../analyzer/replay/rules/divergence';
import { comparerOf, type Comparison } from '../../analyzer/watch/compare';
import type { BodyOf, CustomHandlers } from '../../protocol/adapter';
import type { Feature } from '../feature';
import { tokensAt } from '../hover';
import { counterpartOf, stopOf } from './counterpart';

function verdictOf({ shown, paired, steps, gaps, complete }: Comparison): BodyOf<'graphstep/compare'> & object {
  const extent = [`${counted(paired, 'value')} compared in ${counted(steps.length, 'step')}.`, ...gaps].join(' ');
  if (shown.divergences.length > 0)
    return {
      verdict: 'diverge',
      text: `${counted(shown.divergences.length, 'divergence')} in step ${shown.step}. ${extent}`,
    };
  return complete
    ? { verdict: 'agree', text: `The runs agree. ${extent}` }
    : { verdict: 'couldNotTell', text: `No divergence was found, but not all could be compared. ${extent}` };
}

export const compareFeature: Feature = ({ client, target, execution }) => {
  let search: AbortController | undefined;
  /** The baseline's frame, which holds only for the stop that it was found for. */
  let beside: { readonly stop: object; readonly frame?: Frame } | undefined;

  async function compare(): Promise<BodyOf<'graphstep/compare'>> {
    search?.abort();
    const { signal } = (search = new AbortController());
    const { program } = target;
    const comparison = await comparerOf(program)
      .compare({ signal })
      .catch((error: unknown) => {
        if (!signal.aborted) throw error;
      });
    if (!comparison || signal.aborted) return undefined;
    const verdict = verdictOf(comparison);
    const { divergences } = comparison.shown;
    client.print('console', verdict.text);
    for (const { place, reason } of divergences) {
      const { file, line } = place;
      client.print('console', reason, file && line ? { file, line } : undefined);
    }
    const [first] = divergences;
    const position = first && stopOf(program, first.place.launch);
    if (position) execution.jumpTo(position, 'exception', { title: DIVERGES.label, text: first.reason });
    return verdict;
  }

  const handlers: CustomHandlers = {
    'graphstep/compare': compare,
    'graphstep/cancelCompare': () => search?.abort(),
    'graphstep/counterpart': async ({ anywhere }) => {
      const { stop } = target.replay;
      if (!anywhere && !stop.explanation?.title.includes(DIVERGES.label)) return undefined;
      const found = await counterpartOf(target.program, execution.position);
      if (stop !== target.replay.stop) return undefined;
      beside = { stop, frame: found?.frame };
      return found?.source;
    },
    'graphstep/baselineHover': async ({ file, line, column }) => {
      const frame = beside?.stop === target.replay.stop ? beside.frame : undefined;
      const [token] = frame ? tokensAt(frame, line, column, file) : [];
      return token && { range: token.location, text: await display(token.value) };
    },
  };
  return { handlers };
};
