import { execFile } from 'node:child_process';
import { withoutLinks } from '../protocol/adapter';

/** Runs `graphstep` with `--json`, outside the editor's own process. Without any JSON, it throws what the command said. */
export function runCli<T>(cli: string, [command, ...args]: readonly string[], signal?: AbortSignal): Promise<T> {
  const options = { env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' }, maxBuffer: Infinity, signal };
  return new Promise((resolve, reject) => {
    execFile(process.execPath, [cli, command!, '--json', ...args], options, (error, stdout, stderr) => {
      try {
        resolve(JSON.parse(stdout) as T);
      } catch {
        reject(new Error(withoutLinks(stderr.trim() || (error?.message ?? 'The command printed nothing.'))));
      }
    });
  });
}
