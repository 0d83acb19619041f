/** Answers each layout input with its layout. An exception reaches the page as the worker's `error` event. */
import type { LayoutInput } from './engine';
import { layeredLayout } from './layered';

self.onmessage = ({ data }: MessageEvent<LayoutInput>) => self.postMessage(layeredLayout(data));
