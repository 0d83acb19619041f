/** Shows a long output one screen at a time. */
import { once } from 'node:events';
import { print } from '../output';

const { stdin, stdout } = process;

/** Call this while no line is being read. */
async function readKey(prompt: string): Promise<string> {
  stdout.write(prompt);
  stdin.setRawMode(true).resume();
  const [key] = (await Promise.race([once(stdin, 'data'), once(stdin, 'end')])) as [Buffer?];
  stdin.setRawMode(false).pause();
  stdout.write('\r\x1b[K');
  return key?.toString()[0] ?? 'q';
}

export async function page(text: string): Promise<void> {
  const lines = text.split('\n');
  const screen = (): number => (stdout.isTTY && stdout.rows > 2 ? stdout.rows - 2 : Infinity);
  let room = screen();
  for (const [i, line] of lines.entries()) {
    if (room <= 0) {
      const key = await readKey(`-- ${lines.length - i} more: Space for a page, Enter for a line, q to stop --`);
      if (key === 'q' || key === '\x03') return;
      room = key === '\r' ? 1 : screen();
    }
    print(line);
    room -= Math.max(1, Math.ceil(line.length / (stdout.columns || Infinity)));
  }
}
