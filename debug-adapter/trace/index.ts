import type { Feature } from '../feature';

export const traceFeature: Feature = () => ({ handlers: {} });
