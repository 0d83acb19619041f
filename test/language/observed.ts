/** Scores the checks against what MindSpore did with each case in `test/fixtures/graph-mode`. */
import fs from 'node:fs';
import path from 'node:path';
import { loadTreeSitter } from '../../analyzer/python/parse';
import { Linter } from '../../language-server/lint/linter';
import { Workspace } from '../../language-server/workspace';
import { temporaryFolder } from '../support/temporary-folder';

const read = (name: string) => fs.readFileSync(path.join('test/fixtures/graph-mode', name), 'utf8');

export const SETTINGS = ['lax', 'strict', 'jit'] as const;
type Setting = (typeof SETTINGS)[number];

const CONTEXT = {
  lax: 'ms.set_context(mode=ms.GRAPH_MODE)',
  strict: 'ms.set_context(mode=ms.GRAPH_MODE, jit_syntax_level=ms.STRICT)',
  jit: 'ms.set_context(mode=ms.PYNATIVE_MODE)',
};

/** The program that `probe.py` runs for one case, with the cases that it does not use left out. */
function program(source: string, name: string, setting: Setting): string {
  const blocks = source.replace('from cases import *', '').split(/^(?=def |class |@ms\.jit_class)/m);
  const own = blocks.find((block) => block.startsWith(`def ${name}(`))!;
  const kept = blocks.filter((block) => {
    const other = /^def (gs\d\w+|_\w+)/.exec(block)?.[1];
    return !other || new RegExp(`\\b${other}\\b`).test(own);
  });
  const text = kept.join('').replace('decorate(function)', setting === 'jit' ? 'ms.jit(function)' : 'function');
  const call = own.startsWith(`def ${name}()`) ? `${name}()` : `host(${name})(sample())`;
  return `${text}\n${CONTEXT[setting]}\n${call}\n`;
}

export interface Score {
  running: number;
  failing: number;
  /** Cases that run as in PyNative, yet got an error. */
  falseErrors: string[];
  /** Cases that fail, yet got no error. */
  missed: string[];
  /** Cases that run to another result than in PyNative, and those of them that got no warning. */
  differing: number;
  unwarned: string[];
}

export async function score(suite: 'main' | 'edge', version: string, setting: Setting): Promise<Score> {
  const source = read('cases.py') + (suite === 'edge' ? read('edge_cases.py') : '');
  const rows = read(suite === 'edge' ? 'edge_observed.tsv' : 'observed.tsv').split('\n');
  const root = temporaryFolder();
  const file = path.join(root, 'case.py');
  const workspace = new Workspace([root], await loadTreeSitter());
  const linter = new Linter(workspace, { version });
  const result: Score = { running: 0, failing: 0, falseErrors: [], missed: [], differing: 0, unwarned: [] };
  for (const [, name, , ...outcomes] of rows.map((row) => row.split('\t')).filter(([first]) => first === version)) {
    const outcome = outcomes[SETTINGS.indexOf(setting)];
    // These use options of `jit` that the version lacks, which is no matter of syntax.
    if (outcome === '-' || outcome.includes('unexpected keyword argument')) continue;
    workspace.edit(file, program(source, name, setting));
    const severities = linter.check([file]).findings.map(({ severity }) => severity);
    const hasError = severities.includes('error');
    if (outcome === 'same') {
      result.running++;
      if (hasError) result.falseErrors.push(name);
    } else if (outcome.startsWith('error')) {
      result.failing++;
      if (!hasError) result.missed.push(name + (severities.includes('warning') ? ' (warned)' : ''));
    } else {
      result.differing++;
      if (!hasError && !severities.includes('warning')) result.unwarned.push(name);
    }
  }
  return result;
}
