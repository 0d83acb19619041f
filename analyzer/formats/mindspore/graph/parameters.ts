/** Tells weights, the call's inputs and values carried by control flow apart, which a `.pb` does not. */
import { withFile } from '../../../run/array-file';
import type { ParameterClassifier } from './build';
import { isGeneratedName } from './names';

const BYTES_PER_DECLARATION = 1024;

/** Reads the declarations at the head of an `.ir` file. A dump without that file gives an empty map. */
export function readWeightFlags(irFile: string, parameterCount: number): Map<string, boolean> {
  try {
    const head = withFile(irFile, (read) => read(0, (parameterCount + 4) * BYTES_PER_DECLARATION).toString());
    const declarations = head.matchAll(/^%para\d+_(\S+?) ?: .*IsWeight: (true|false)/gm);
    return new Map(Array.from(declarations, ([, name = '', flag]) => [name, flag === 'true']));
  } catch {
    return new Map();
  }
}

/** `isArgument` says whether a parameter that is no weight, and has a name of the user's, belongs to the call itself. */
export function parameterClassifier(
  weightFlags: ReadonlyMap<string, boolean>,
  isArgument: (name: string) => boolean,
): ParameterClassifier {
  return (parameter, loaded) => {
    const { name, consumers } = parameter;
    const byReference =
      loaded || consumers.some((node) => node.overwrites.length > 0 && node.inputs.includes(parameter));
    if (weightFlags.get(name) ?? (!isGeneratedName(name) && (byReference || name.includes('.')))) return 'weight';
    return !isGeneratedName(name) && isArgument(name) ? 'input' : 'carried';
  };
}
