/** The name of a file's text as it ran. A statement that has been edited stands there, and on no line of the file. */
const SUFFIX = ' (as it ran)';

export const asItRan = (file: string): string => file + SUFFIX;

export const isAsItRan = (name: string): boolean => name.endsWith(SUFFIX);

/** The file for either name. */
export const fileBehind = (name: string): string => (isAsItRan(name) ? name.slice(0, -SUFFIX.length) : name);
