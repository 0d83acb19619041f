/**
 * Keras runs a functional model's nodes by their depth. A replay takes them in the order of the lines that made them,
 * unless they call the user's own layers, whose lines keep the order of an eager run.
 */
import { groupBy } from '../../../../common/collections';
import type { Occurrence } from '../../../../run/trace';

/** Which node of which pass through a model an event begins or ends, and which run of a statement made that node. */
export interface NodeOrder {
  readonly pass: number;
  readonly node: number;
  readonly application: number;
}

export type Ordered = Occurrence & { readonly order?: NodeOrder };

interface Block {
  readonly order?: NodeOrder;
  readonly occurrences: Ordered[];
  readonly callsUser?: boolean;
}

/** The nodes of one statement become one call. */
function join(blocks: readonly Block[]): Ordered[] {
  const passes = [...groupBy(blocks, (block) => block.order?.pass ?? block).values()];
  const sorted = passes.flatMap((pass) =>
    pass.some(({ callsUser }) => callsUser) ? pass : pass.toSorted((a, b) => a.order!.node - b.order!.node),
  );
  const isSame = (a?: Block, b?: Block): boolean =>
    a?.order !== undefined && a.order.pass === b?.order?.pass && a.order.application === b.order.application;
  return sorted.flatMap((block, i) =>
    block.occurrences.slice(Number(isSame(sorted[i - 1], block)), isSame(block, sorted[i + 1]) ? -1 : undefined),
  );
}

export function inSourceOrder(occurrences: readonly Ordered[]): Ordered[] {
  const levels: { opening?: Ordered; blocks: Block[] }[] = [{ blocks: [] }];
  const close = (closing: Ordered[]): void => {
    const { opening, blocks } = levels.pop()!;
    const callsUser = blocks.some((block) => (block.order ? block.callsUser : block.occurrences[0]?.event.enters));
    const occurrences = [opening!, ...join(blocks), ...closing];
    levels.at(-1)!.blocks.push({ order: closing[0] && opening?.order, occurrences, callsUser });
  };
  for (const occurrence of occurrences) {
    if (occurrence.order && occurrence.event.enters) levels.push({ opening: occurrence, blocks: [] });
    else if (occurrence.order && levels.length > 1) close([occurrence]);
    else levels.at(-1)!.blocks.push({ occurrences: [occurrence] });
  }
  while (levels.length > 1) close([]);
  return join(levels[0]!.blocks);
}
