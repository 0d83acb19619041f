/** `graphstep shell`: the debug console in a terminal. */
import { once } from 'node:events';
import readline from 'node:readline';
import { explain } from '../../debug-adapter/errors';
import { ExitCode } from '../exit-code';
import { print, warn } from '../output';
import { Connection, type ShellOptions } from './connection';
import { readHistory, writeHistory } from './history';
import { page } from './pager';

export type { ShellOptions };

const PROMPT = 'graphstep> ';
const HISTORY_SIZE = 1000;
const EXIT = /^(exit|quit)$/;

const isBlank = (line: string): boolean => line === '' || line.startsWith('#');

/** Goes on after a failure, and reports it in the exit code. */
async function runScript(connection: Connection): Promise<ExitCode> {
  let code: ExitCode = ExitCode.clean;
  let number = 0;
  for await (const text of readline.createInterface({ input: process.stdin, crlfDelay: Infinity })) {
    const line = text.trim();
    number++;
    if (EXIT.test(line)) break;
    if (isBlank(line)) continue;
    print(PROMPT + line);
    await connection.run(line).then(print, (error: unknown) => {
      warn(`graphstep: line ${number}: ${explain(error)}`);
      code = ExitCode.couldNotTell;
    });
  }
  process.stdin.destroy();
  return code;
}

/**
 * What was entered, which is several lines after a paste, or nothing at the end of the input. Each prompt has an
 * interface of its own, which leaves the keyboard to the pager in between.
 */
async function prompt(connection: Connection, history: string[]): Promise<string[]> {
  const completer: readline.AsyncCompleter = (line, done) =>
    void connection.complete(line).then(
      (found) => done(null, found),
      () => done(null, [[], line]),
    );
  const { stdin: input, stdout: output } = process;
  const reader = readline.createInterface({
    input,
    output,
    prompt: PROMPT,
    completer,
    history,
    historySize: HISTORY_SIZE,
  });
  const lines: string[] = [];
  reader.on('line', (line) => lines.push(line.trim()) === 1 && setImmediate(() => reader.close()));
  reader.on('history', (all) => writeHistory(all));
  reader.on('SIGINT', () => {
    output.write('^C\n');
    lines.push('');
    reader.close();
  });
  reader.prompt();
  await once(reader, 'close');
  return lines;
}

async function converse(connection: Connection): Promise<ExitCode> {
  const history = readHistory();
  process.on('SIGINT', () => connection.cancel());
  print(`${await connection.run('run_info')}\nType "help" for the commands, and "exit" to leave.`);
  for (let lines; (lines = await prompt(connection, history)).length > 0;) {
    for (const line of lines.filter((each) => !isBlank(each))) {
      if (EXIT.test(line)) return ExitCode.clean;
      await connection.run(line).then(page, (error: unknown) => warn(explain(error)));
    }
  }
  print('');
  return ExitCode.clean;
}

export async function shell(dump: string, options: ShellOptions): Promise<ExitCode> {
  const connection = new Connection();
  await connection.open(dump, options);
  return process.stdin.isTTY ? converse(connection) : runScript(connection);
}
