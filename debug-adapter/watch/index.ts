import type { Feature } from '../feature';

export const watchFeature: Feature = () => ({ handlers: { setExceptionBreakpoints: () => ({ breakpoints: [] }) } });
