/** Tells weights, the call's inputs and values carried by control flow apart, which a `.pb` does not. */
import { withFile } from '../../../common/read-file';
import type { ParameterClassifier } from './build';
import { isGeneratedName, withoutMarks } from './names';

const BYTES_PER_DECLARATION = 1024;

/** What an `.ir` file says of a parameter. */
interface Declaration {
  readonly isWeight: boolean;
  /** The name of the weight that it refers to. A sub-graph takes weights as references without owning them. */
  readonly refersTo?: string;
}

/** Reads the declarations at the head of an `.ir` file, unless it is absent or does not declare `count` parameters. */
export function readDeclarations(irFile: string, count: number): Declaration[] | undefined {
  try {
    const head = withFile(irFile, (read) => read(0, (count + 4) * BYTES_PER_DECLARATION).toString());
    const lines = head.split('\n').filter((line) => line.startsWith('%para') && line.includes('IsWeight: '));
    if (lines.length !== count) return undefined;
    return lines.map((line) => ({
      isWeight: line.includes('IsWeight: true'),
      refersTo: /ref_key=:?([^,>]+)/.exec(line)?.[1],
    }));
  } catch {
    return undefined;
  }
}

/** `isArgument` says whether a parameter that is no weight, and has a name of the user's, belongs to the call itself. */
export function parameterClassifier(
  declarations: readonly Declaration[] | undefined,
  isArgument: (name: string) => boolean,
): ParameterClassifier {
  return (parameter, loaded) => {
    const { name, consumers, index } = parameter;
    const plain = withoutMarks(name);
    const declared = declarations?.[index];
    const updated = () => consumers.some((node) => node.overwrites.length > 0 && node.inputs.includes(parameter));
    const isWeight = declared
      ? declared.isWeight || declared.refersTo === plain
      : plain.includes('.') || (!isGeneratedName(name) && (loaded || updated()));
    if (isWeight) return 'weight';
    return !isGeneratedName(name) && isArgument(name) ? 'input' : 'carried';
  };
}
