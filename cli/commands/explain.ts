import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { causeOf, UserError } from '../../analyzer/common/errors';
import { explain } from '../../language-server/explain/explanation';
import { filterRecords, formatRecord, rdrFiles, readLogs } from '../../language-server/explain/logs';
import { toJson, toText } from '../../language-server/explain/report';
import { displayPath, type Problem, statOf, textOf } from '../../language-server/files';
import type { LogLevel } from '../../protocol/language';
import { ExitCode } from '../exit-code';
import { print, printJson, warn } from '../output';

export interface ExplainCommandOptions {
  sourceRoot?: string;
  level?: LogLevel;
  module?: string[];
  full?: boolean;
  json?: boolean;
}

const readPiped = (): Promise<string> =>
  buffer(process.stdin)
    .then(textOf)
    .catch((error: unknown) => {
      throw new UserError(`Standard input cannot be read: ${causeOf(error)}`);
    });

export async function explainLogs(paths: string[], options: ExplainCommandOptions): Promise<ExitCode> {
  const base = process.cwd();
  const problems: Problem[] = [];
  const isPiped = paths.join() === '-';
  const logs = isPiped ? [{ text: await readPiped() }] : readLogs(paths, problems);
  const folders = isPiped ? [] : paths.filter((given) => statOf(given).isDirectory());
  const rdr = folders
    .flatMap((folder) => rdrFiles(path.resolve(folder)))
    .map((one) => ({ ...one, file: displayPath(one.file, base) }));
  if (logs.length === 0 && rdr.length === 0) throw new UserError(`There is no log in ${paths.join(', ')}.`);
  for (const { file, cause } of problems) warn(`${file} cannot be read: ${cause}`);
  const otherwise = problems.length > 0 ? ExitCode.couldNotTell : ExitCode.clean;

  if (options.level || options.module) {
    const records = filterRecords(logs, { level: options.level, modules: options.module });
    if (!options.json) for (const record of records) print(formatRecord(record));
    else {
      printJson({
        records: records.map(({ level, module, time, rank, body, file, line }) => {
          return {
            level,
            module,
            time,
            rank,
            message: body.join('\n').trimEnd(),
            file: file && displayPath(file, base),
            line,
          };
        }),
      });
    }
    return otherwise;
  }

  const explanation = explain(logs, { roots: [path.resolve(options.sourceRoot ?? '.')] });
  if (options.json) printJson({ ...(explanation ? toJson(explanation, base) : { error: null, others: [] }), rdr });
  else {
    print(explanation ? toText(explanation, base, options.full === true) : 'No error was found.');
    if (rdr.length > 0) print(`\nRDR files:\n${rdr.map(({ file, content }) => `    ${file}: ${content}`).join('\n')}`);
  }
  return explanation ? ExitCode.findings : otherwise;
}
