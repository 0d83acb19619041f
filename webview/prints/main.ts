import '../styles/page.css';
import './prints.css';
import { Host } from '../host';
import { PrintsPage } from './page';

new PrintsPage(document.body, new Host());
