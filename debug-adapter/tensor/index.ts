import type { Feature } from '../feature';

export const tensorFeature: Feature = () => ({ handlers: {} });
