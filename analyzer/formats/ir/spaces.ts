/** Text that was copied from a web page has no-break spaces where MindSpore wrote plain ones. Columns stay as they are. */
export const plainSpaces = (text: string): string => text.replaceAll('\u00a0', ' ');
