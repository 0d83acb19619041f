/** Writing Markdown from text that must stay text. */

export const escaped = (text: string): string => text.replace(/[\\`*_[\]<>|&!#~$]/g, '\\$&').replace(/[\r\n]+/g, ' ');

/** A block whose fence is longer than any run of backticks in it. */
export function fenced(text: string, language = 'text'): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

export const table = (head: readonly string[], rows: readonly (readonly (string | number)[])[]): string =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

/** Shows a line of a file, as plain text or as a link. */
export type PlaceWriter = (file: string, line: number) => string;

/** A link that runs one of the editor's commands. */
export const commandLink = (label: string, command: string, ...args: unknown[]): string =>
  `[${escaped(label)}](<command:${command}?${encodeURIComponent(JSON.stringify(args))}>)`;
