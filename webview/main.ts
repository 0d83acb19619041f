import './styles/page.css';
import './styles/panel.css';
import './styles/graph.css';
import './styles/marks.css';
import './styles/menu.css';
import './styles/details.css';
import type { GraphHost } from './graph/host';
import { Host } from './host';
import { WorkerEngine } from './layout/worker-engine';
import { Panel } from './panel';

const { src } = document.currentScript as HTMLScriptElement;
const host: GraphHost = new Host();
const panel = new Panel(document.body, host, new WorkerEngine(new URL('layout.worker.js', src).href));
host.connect((state) => panel.setState(state));
