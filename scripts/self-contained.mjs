import fs from 'node:fs';

/** A Markdown file for the editor's page about the extension. That loads only from the web, so pictures go and links become text. */
export const selfContained = (file) =>
  fs
    .readFileSync(file, 'utf8')
    .replace(/^!\[.*\n\n/gm, '')
    .replace(/\[([^\]]+)\]\((?!https?:|#)[^)]+\)/g, '$1');
