/** Keras runs a functional model's nodes by their depth. A replay takes them in the order of the lines that made them. */
import type { Occurrence } from '../../../run/trace';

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
}

/** The nodes of one statement become one call. */
function join(blocks: readonly Block[]): Ordered[] {
  const firsts = new Map<number | undefined, number>();
  const starts = blocks.map(({ order }, i) => {
    if (!order || blocks[i - 1]?.order?.pass !== order.pass) firsts.set(order?.pass, i);
    return firsts.get(order?.pass) ?? i;
  });
  const sorted = [...blocks.keys()]
    .sort((a, b) => starts[a]! - starts[b]! || (blocks[a]!.order?.node ?? 0) - (blocks[b]!.order?.node ?? 0))
    .map((i) => blocks[i]!);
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
    const block = { order: closing[0] && opening?.order, occurrences: [opening!, ...join(blocks), ...closing] };
    levels.at(-1)!.blocks.push(block);
  };
  for (const occurrence of occurrences) {
    if (occurrence.order && occurrence.event.enters) levels.push({ opening: occurrence, blocks: [] });
    else if (occurrence.order && levels.length > 1) close([occurrence]);
    else levels.at(-1)!.blocks.push({ occurrences: [occurrence] });
  }
  while (levels.length > 1) close([]);
  return join(levels[0]!.blocks);
}
