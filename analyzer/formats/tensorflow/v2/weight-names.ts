/** A dump has no names for variables, but it has the line that made each. A recording has the names too. */
import { ensure } from '../../../common/collections';
import type { Definitions } from './files/definitions';
import type { ExecutionIndex } from './files/executions';
import type { Notes } from './files/notes';

const DEFINITION = /^\s*(?:self\.)?([\p{L}\p{N}_]+)\s*=\s*(?:tf\.Variable|self\.add_weight)\(/u;

export class WeightNames {
  private readonly byId = new Map<number, string>();
  private readonly counts = new Map<string, number>();

  constructor(private readonly reader: { definitions: Definitions; executions: ExecutionIndex; notes: Notes }) {}

  /** The recorded name, the Python name that the variable was assigned to, or else `fallback`, numbered if another variable has it. */
  of(id: number, fallback: string): string {
    return ensure(this.byId, id, () => {
      const { executions, definitions } = this.reader;
      const frame = definitions.stacks
        .resolve(executions.makerOf(id)?.frameIds ?? [])
        .findLast(({ library }) => !library);
      const name = this.reader.notes.variableNames.get(id) ?? DEFINITION.exec(frame?.code ?? '')?.[1] ?? fallback;
      const count = this.counts.get(name) ?? 0;
      this.counts.set(name, count + 1);
      return count ? `${name}#${count}` : name;
    });
  }
}
