let shown = '';

/** Keeps one line of progress on a terminal's standard error. An empty text removes it. */
export function showProgress(text: string): void {
  if (text !== shown && process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
  shown = text;
}

export const percentProgress = (doing: string) => (fraction: number) =>
  showProgress(`${doing}: ${Math.floor(100 * fraction)}%`);
