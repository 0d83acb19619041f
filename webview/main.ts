import './styles/panel.css';
import './styles/graph.css';
import './styles/details.css';
import { Host } from './host';
import { WorkerEngine } from './layout/worker-engine';
import { Panel } from './panel';

const host = new Host();
const panel = new Panel(document.body, host, new WorkerEngine(document.body.dataset.layoutWorker ?? ''));
host.connect((state) => panel.setState(state));
