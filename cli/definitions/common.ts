import { InvalidArgumentError, type Command } from 'commander';

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

export const repeatable = (text: string, earlier: string[] = []): string[] => [...earlier, text];

export function fileAndLine(text: string): { file: string; line: number } {
  const [, file, line] = /^(.+):(\d+)$/.exec(text) ?? [];
  if (file === undefined) throw new InvalidArgumentError('Give a file and a line, such as train.py:20.');
  return { file, line: Number(line) };
}

/** Adds a command that reads a dump, with the argument and options that they all have. */
export const dumpCommand = (program: Command, name: string, description: string): Command =>
  program
    .command(name)
    .description(description)
    .argument('<dump>', "the dump's root, a rank folder, or a parent of several dumps")
    .option('--source-root <dir>', 'where to look for sources that have moved (default: near the dump)')
    .option('--json', 'print JSON');
