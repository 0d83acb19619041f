import '../styles/page.css';
import '../tensor/parts.css';
import './timeline.css';
import { Host } from '../host';
import { Timeline } from './timeline';

new Timeline(document.body, new Host());
