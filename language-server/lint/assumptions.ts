import type { Switch } from './switches';
import type { Version } from './version';

export type Level = 'lax' | 'strict';

/** What the user has said. The mode and the level hold where the source does not settle them. */
export interface LintSettings {
  readonly version?: string;
  readonly mode?: 'graph' | 'pynative';
  readonly level?: Level;
}

/** How one file is run. */
export interface Assumptions {
  readonly version: Version;
  /** `either` if the program chooses while it runs. */
  readonly mode: 'graph' | 'pynative' | 'either';
  /** True if neither the source nor a setting gives the mode. */
  readonly modeIsDefault: boolean;
  readonly level: Level;
  /** False under `MS_JIT=0`. */
  readonly compiles: boolean;
  /** From `MS_JIT_IGNORE_MODULES`. */
  readonly ignoredModules: readonly string[];
}

export function assume(version: Version, switches: readonly Switch[], settings: LintSettings): Assumptions {
  const values = (name: Switch['name']) => [...new Set(switches.filter((s) => s.name === name).map((s) => s.value))];
  const settled = <T extends string>(name: Switch['name'], ...choices: T[]) =>
    choices.find((choice) => values(name).join() === choice);
  const { release } = version;
  const chosen = settled('mode', 'graph', 'pynative') ?? settings.mode;
  const isOpen = values('mode').length > 0;
  const byDefault = release >= 103 && release < 200 ? 'graph' : 'pynative';
  return {
    version,
    mode: chosen ?? (isOpen ? 'either' : byDefault),
    modeIsDefault: !chosen && !isOpen,
    level: release < 106 ? 'strict' : (settled('level', 'strict', 'lax') ?? settings.level ?? 'lax'),
    compiles: settled('jit', 'off') === undefined,
    ignoredModules: values('ignored'),
  };
}
