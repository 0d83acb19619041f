import type { LaunchAttributes } from '../../protocol/adapter';

/** Turns what-if off in a workspace that is not trusted, and elsewhere names the interpreter that the user chose. */
export async function withWhatIf<T extends LaunchAttributes>(
  configuration: T,
  isTrusted: boolean,
  chosenPython: () => Promise<string | undefined>,
): Promise<T> {
  if (!isTrusted) return { ...configuration, whatIf: false };
  if (configuration.python || configuration.adapterCommand) return configuration;
  // A replay needs no Python, so a failing Python extension must not keep it from starting.
  return { ...configuration, python: await chosenPython().catch(() => undefined) };
}
