import type { Feature } from '../feature';

export const whatIfFeature: Feature = () => ({ handlers: {} });
