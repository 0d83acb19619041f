import 'uplot/dist/uPlot.min.css';
import '../styles/page.css';
import './page.css';
import './charts.css';
import './lineage.css';
import { Host } from '../host';
import { RunsPage } from './page';

new RunsPage(document.body, new Host());
