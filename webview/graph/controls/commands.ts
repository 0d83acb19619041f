/** What the menus offer for a node, for a group and for the whole picture. */
import type { NodeDetails } from '../../../protocol/pages/details';
import { COLOURINGS } from './colourings';
import type { Explorer } from '../explorer';
import type { Attempt, GraphHost, SavedState } from '../host';
import type { Menu, MenuItem } from './menu';
import type { Measure, RequestArguments } from '../../../protocol/pages/graph';
import type { Shape } from '../scene/scene';
import { mainTensor, type Selection } from '../selection';

export type Settings = Pick<SavedState, 'options' | 'measure' | 'hidesMinimap'>;

export interface CommandContext {
  readonly host: GraphHost;
  readonly explorer: Explorer;
  readonly selection: Selection;
  readonly attempt: Attempt;
  readonly settings: Settings;
  readonly isReplaying: boolean;
  readonly configure: (changed: Partial<Settings>) => Promise<void>;
  readonly saveSvg: () => Promise<void>;
}

const itemsOf =
  ({ attempt }: CommandContext) =>
  (label: string, work: () => Promise<unknown>, more?: Pick<MenuItem, 'key' | 'checked'>): MenuItem => ({
    label,
    run: () => attempt(work()),
    ...more,
  });

export function nodeMenu(context: CommandContext, details: NodeDetails): Menu {
  const { host, explorer, selection, isReplaying } = context;
  const { node, name, location, forward, backward, path } = details;
  const { view } = explorer;
  const item = itemsOf(context);
  const tensor = mainTensor(details);
  const [gradient] = backward;
  const debug = (label: string, action: RequestArguments<'debug'>['action']) =>
    isReplaying &&
    view &&
    item(label, () => host.request('debug', { at: view.at, action, graph: view.graph, node, name }));
  return [
    [
      location && item('Reveal in Editor', () => host.request('reveal', location)),
      tensor && item('View Tensor', () => selection.offer('open', details, tensor)),
      tensor && item('Show Tensor Across Steps', () => selection.offer('plot', details, tensor)),
    ],
    [
      details.isOperator && debug('Run to This Operator', 'run'),
      debug('Set Watchpoint…', 'watch'),
      debug('Trace Origin of NaN or Inf', 'trace'),
    ],
    [
      forward && item('Go to Forward Operator', () => selection.goTo(forward)),
      gradient && item('Go to Backward Operator', () => selection.goTo(gradient)),
      path && item('Show Only Its Neighbourhood', () => explorer.showNeighbourhood(details), { key: 'N' }),
    ],
    [item('Copy Name', () => host.request('copy', { text: name }))],
  ];
}

export function groupMenu(context: CommandContext, shape: Shape): Menu {
  const { explorer } = context;
  const item = itemsOf(context);
  return [
    [
      item(shape.open ? 'Close' : 'Open', () => explorer.toggle(shape), { key: 'Enter' }),
      item('Open Everything Inside', () => explorer.unpack(shape), { key: '*' }),
      item('Show Only This Group', () => explorer.showOnly(shape.path)),
    ],
  ];
}

export function viewMenu(context: CommandContext): Menu {
  const { explorer, configure, saveSvg, settings } = context;
  const { options, hidesMinimap } = settings;
  const item = itemsOf(context);
  const flip = (name: keyof typeof options) => () => configure({ options: { ...options, [name]: !options[name] } });
  return [
    [item('Open All Groups', () => explorer.unpack()), item('Reset Groups', () => explorer.reset())],
    [
      item('Fold Repeated Blocks', flip('unfolded'), { checked: !options.unfolded }),
      item('Bookkeeping Nodes', flip('bookkeeping'), { checked: !!options.bookkeeping }),
      item('Minimap', () => configure({ hidesMinimap: !hidesMinimap }), { checked: !hidesMinimap }),
    ],
    [item('Export as SVG…', saveSvg)],
  ];
}

export function colourMenu(context: CommandContext): Menu {
  const choice = (label: string, measure?: Measure) =>
    itemsOf(context)(label, () => context.configure({ measure }), { checked: context.settings.measure === measure });
  return [
    [choice('No colouring')],
    Object.entries(COLOURINGS).map(([measure, { label }]) => choice(label, measure as Measure)),
  ];
}
