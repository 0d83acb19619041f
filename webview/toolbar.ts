/** The strip above the graph: where the replay stands, which graph is shown, and the view's buttons. */
import { dropdown } from './controls';
import { html } from './dom';
import type { RunSummary } from '../protocol/pages/graph';

export class Toolbar {
  private readonly position = html('span', { class: 'position', role: 'status' });
  private readonly runs = html('span', { class: 'runs' });
  readonly element: HTMLElement;
  private labels: readonly string[] = [];
  private chosen = 0;

  constructor(
    buttons: readonly HTMLElement[],
    private readonly onChoose: (run: number) => void,
  ) {
    const actions = html('span', { class: 'actions' }, ...buttons);
    this.element = html('header', { class: 'toolbar' }, this.position, this.runs, actions);
  }

  showPosition(heading: string, ...notes: (string | false)[]): void {
    const rest = notes.filter((note) => note !== false).map((note) => ` · ${note}`);
    this.position.replaceChildren(html('strong', {}, heading), ...rest);
  }

  /** Offers the step's graph runs, if there is a choice. */
  showRuns(runs: readonly RunSummary[], chosen: number): void {
    const labels = runs.map((run) => run.label);
    // Replacing a list that is already right would take the keyboard's focus from it.
    if (chosen === this.chosen && labels.join() === this.labels.join()) return;
    this.labels = labels;
    this.chosen = chosen;
    const list = dropdown('Graph to show', labels, chosen, (run) => this.onChoose((this.chosen = run)));
    this.runs.replaceChildren(...(runs.length > 1 ? [list] : []));
  }
}
