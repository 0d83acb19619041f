/** The strip above the graph: where the replay stands, which graph is shown, and the view's buttons. */
import { dropdown } from './controls';
import { html } from './dom';
import type { RunSummary } from './protocol';

export class Toolbar {
  private readonly position = html('span', { class: 'position', role: 'status' });
  private readonly runs = html('span', { class: 'runs' });
  readonly element: HTMLElement;

  constructor(buttons: readonly HTMLElement[]) {
    const actions = html('span', { class: 'actions' }, ...buttons);
    this.element = html('header', { class: 'toolbar' }, this.position, this.runs, actions);
  }

  showPosition(heading: string, ...notes: (string | false)[]): void {
    const rest = notes.filter((note) => note !== false).map((note) => ` · ${note}`);
    this.position.replaceChildren(html('strong', {}, heading), ...rest);
  }

  /** Offers the step's graph runs, if there is a choice. */
  showRuns(runs: readonly RunSummary[], chosen: number, onChoose: (run: number) => void): void {
    const labels = runs.map((run) => run.label);
    this.runs.replaceChildren(...(runs.length > 1 ? [dropdown('Graph of this step', labels, chosen, onChoose)] : []));
  }
}
