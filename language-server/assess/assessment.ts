import { groupBy } from '../../analyzer/common/collections';
import type { Problem } from '../files';
import type { Workspace } from '../workspace';
import { UseFinder } from './finder';
import { type Mapping, mappingOf, STATUSES } from './mapping';
import type { Use } from './reader';

/** An API with its certain uses, or with its uncertain ones. */
export interface Entry extends Mapping {
  readonly api: string;
  readonly uncertain: boolean;
  readonly uses: readonly Use[];
}

export interface Assessment {
  readonly files: number;
  /** What needs the most work comes first. */
  readonly entries: readonly Entry[];
  readonly problems: readonly Problem[];
}

export function assess(
  workspace: Workspace,
  files: readonly string[],
  unlisted: readonly Problem[],
  onProgress?: (fraction: number) => void,
): Assessment {
  const finder = new UseFinder(workspace);
  const problems = [...unlisted];
  const uses = files.flatMap((path, done) => {
    onProgress?.(done / files.length);
    const file = workspace.file(path);
    const cause = file ? file.syntaxProblem : workspace.unreadable.get(path);
    if (cause) problems.push({ file: path, cause });
    try {
      return file ? finder.usesIn(file) : [];
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      problems.push({ file: path, cause: 'its code is nested too deeply' });
      return [];
    }
  });
  const entries = [...groupBy(uses, ({ api, uncertain }) => `${api} ${uncertain}`).values()].map((group): Entry => {
    const { api, uncertain } = group[0]!;
    return {
      api,
      uncertain,
      ...mappingOf(
        api,
        group.map(({ keywords }) => keywords),
      ),
      uses: group,
    };
  });
  const rank = ({ uncertain, status }: Entry) => (uncertain ? STATUSES.length : 0) + STATUSES.indexOf(status);
  entries.sort((a, b) => rank(a) - rank(b) || b.uses.length - a.uses.length || a.api.localeCompare(b.api));
  return { files: files.length, entries, problems };
}
