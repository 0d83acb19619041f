/** The Dataset tab: a run's pipeline as a graph, alone or laid over another's. */
import { dropdown } from '../controls';
import { html } from '../dom';
import { messageOf } from '../host';
import { Slot } from '../tensor/parts';
import { notice } from './parts';
import type { Stage } from '../../protocol/pages/runs';
import type { Context, Scene, View } from './scene';
import { Turns } from './turns';

type Names = readonly [first: string, second?: string];

function settingRow({ name, first, second }: Stage['settings'][number], status: Stage['status']): HTMLElement {
  const isChanged = status === 'changed' && first !== second;
  const value = isChanged
    ? [html('del', {}, first ?? 'unset'), ' → ', html('ins', {}, second ?? 'unset')]
    : [first ?? second];
  return html(
    'tr',
    { class: isChanged ? 'changed' : undefined },
    html('th', { scope: 'row' }, name),
    html('td', {}, ...value),
  );
}

/** The sources stand side by side above the stage, each with an arrow down to it. */
function graphOf({ type, status, settings, sources }: Stage, names: Names): HTMLElement {
  const badge = { same: undefined, changed: 'changed', first: `only in ${names[0]}`, second: `only in ${names[1]}` }[
    status
  ];
  const box = html(
    'div',
    { class: `stage ${status}` },
    html('header', {}, html('strong', {}, type), badge && html('span', { class: 'badge' }, badge)),
    html('table', {}, ...settings.map((setting) => settingRow(setting, status))),
  );
  const above =
    sources.length > 0 && html('div', { class: 'sources' }, ...sources.map((source) => graphOf(source, names)));
  return html('div', { class: 'branch' }, above, box);
}

const isAlike = ({ status, sources }: Stage): boolean => status === 'same' && sources.every(isAlike);

export class PipelineView implements View {
  private readonly choices = new Slot('controls');
  private readonly graph = html('div', { class: 'scroll pipeline' });
  readonly element = html('div', {}, this.choices.element, this.graph);
  private readonly turns = new Turns((error) =>
    this.graph.replaceChildren(html('p', { class: 'error' }, messageOf(error))),
  );
  /** By folder. A null `second` is the choice of nothing. */
  private chosen: { first?: string; second?: string | null } = {};

  constructor(private readonly context: Context) {}

  draw(scene: Scene): void {
    const runs = scene.runs.filter(({ hasPipeline }) => hasPipeline);
    const first = runs.find(({ folder }) => folder === this.chosen.first) ?? runs[0];
    const others = runs.filter((run) => run !== first);
    const second =
      this.chosen.second === null
        ? undefined
        : (others.find(({ folder }) => folder === this.chosen.second) ?? others[0]);
    const choose = (choice: typeof this.chosen): void => {
      this.chosen = { ...this.chosen, ...choice };
      this.context.change({});
    };
    const names = (list: typeof runs) => list.map(({ name }) => name);
    this.choices.show([names(runs), first?.folder, second?.folder], () =>
      first
        ? [
            'Pipeline of',
            dropdown('Run', names(runs), runs.indexOf(first), (i) => choose({ first: runs[i]?.folder })),
            'compared with',
            dropdown(
              'Run to compare with',
              ['nothing', ...names(others)],
              second ? others.indexOf(second) + 1 : 0,
              (i) => choose({ second: others[i - 1]?.folder ?? null }),
            ),
          ]
        : [],
    );
    this.turns.run([first?.folder, first?.version, second?.folder, second?.version], async () => {
      if (!first) return this.graph.replaceChildren(notice('No selected run has recorded its dataset pipeline.'));
      const stage = await this.context.host.request('pipeline', { first: first.folder, second: second?.folder });
      const verdict = second
        ? [
            notice(
              isAlike(stage) ? 'The pipelines are the same.' : `A change reads from ${first.name} to ${second.name}.`,
            ),
          ]
        : [];
      this.graph.replaceChildren(...verdict, graphOf(stage, [first.name, second?.name]));
    });
  }
}
