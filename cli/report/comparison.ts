/** The section that says where the run parts from its baseline. */
import type { Program } from '../../analyzer/source';
import { type Comparison, differs, outcomeText } from '../../analyzer/watch/compare';
import { environmentOf } from './dump';
import { markup, paragraphs, table } from './markup';
import type { Section } from './page';
import { excerpt, placeText } from './source';

export function comparisonSection(program: Program, baseline: Program, comparison: Comparison): Section {
  const { shown, paired, differing, gaps, complete } = comparison;
  const [first, ...others] = shown.divergences;
  const values = shown.values.filter(({ outcome }) => !first || differs(outcome));
  const counts = `${paired} values were compared, and ${differing} differ.`;
  const where = first && (placeText(first.place) || first.place.launch.node.name);
  return {
    title: 'Comparison',
    verdict: first
      ? { kind: 'findings', text: `The runs part at ${where} (step ${first.step}, ${first.pass}).` }
      : {
          kind: complete ? 'clean' : 'couldNotTell',
          text: `The runs agree${complete ? '' : ' in what could be read'}.`,
        },
    body: [
      paragraphs([...(first ? [first.reason] : []), counts, ...gaps]),
      first && [excerpt(program, first.place, 'This run: '), excerpt(baseline, first.baseline, 'The baseline: ')],
      table(
        'Other divergences',
        ['Line', 'Reason'],
        others.map(({ place, reason }) => [placeText(place), reason]),
      ),
      table(
        `${first ? 'Values that differ' : 'Values'} in step ${shown.step}`,
        ['Line', 'Value', 'Difference'],
        values.map((value) => [placeText(value.place), value.name, outcomeText(value)]),
      ),
      table(
        'Not paired',
        ['In', 'Line', 'Value'],
        shown.unpaired.map(({ side, place, name }) => [side, placeText(place), name]),
      ),
      markup`<h3>The baseline</h3>`,
      environmentOf(baseline),
    ],
  };
}
