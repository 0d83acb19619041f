import { html, linkButton } from '../dom';
import type { TensorData } from '../../protocol/pages/runs';

/** A tensor in one line, whose type opens it. */
export const tensorLine = ({ type, preview, note }: TensorData, open: () => void): HTMLElement =>
  html(
    'div',
    { class: 'tensor' },
    linkButton(type, 'Open in the tensor viewer', open),
    ' ',
    html('code', {}, preview),
    note && html('div', { class: 'muted' }, note),
  );
