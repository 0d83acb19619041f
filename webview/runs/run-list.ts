/** The list of runs beside the tabs. */
import { type Child, html, linkButton } from '../dom';
import { runBox, runName, swatch } from './parts';
import type { Context, Scene } from './scene';

export function runList(context: Context, { listed, runs }: Scene): Child[] {
  const rows = listed.map(({ folder, name, colour, isSelected }) => {
    const graphs = runs.find((run) => run.folder === folder)?.graphs ?? 0;
    const open = () => context.report(context.host.request('open', { kind: 'graph', folder, index: graphs - 1 }));
    const box = runBox(name, isSelected, (isOn) => context.select(folder, isOn));
    return html(
      'li',
      {},
      html('label', { title: folder }, box, swatch(colour), runName(name)),
      graphs > 0 && linkButton('Graph', `Open the graph of ${name}`, open),
    );
  });
  const selectAll = () => context.change({ selected: listed.map(({ folder }) => folder) });
  const header = html(
    'header',
    {},
    html('h2', {}, 'Runs'),
    linkButton('All', 'Select all runs', selectAll),
    linkButton('None', 'Select no run', () => context.change({ selected: [] })),
  );
  return [header, html('ul', {}, ...rows)];
}
