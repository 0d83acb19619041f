import '../styles/page.css';
import './parts.css';
import './viewer.css';
import { Host } from '../host';
import { Viewer } from './viewer';

new Viewer(document.body, new Host());
