import type { Code } from './lint/catalogue';

/** The address of a check's page. This file and the bundle both lie one folder below the package's root. */
export const rulePage = (code: Code): string => new URL(`../docs/rules/${code}.md`, import.meta.url).href;
