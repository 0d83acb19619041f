/**
 * What counts against an option. Only the order of the sums matters: a stack that disagrees weighs less than anything
 * in the data flow, since the compiler shares stacks, and an end that nothing marks weighs most.
 */
export const Cost = {
  /** The stack of a call's last node is this expression's, under other callers. It is the weakest of its several clues. */
  endUnderOtherCallers: 0.25,
  /** That stack is another expression's. */
  endElsewhere: 0.5,
  /** The stack of an operation's only node is this expression's, under other callers. */
  underOtherCallers: 0.5,
  /** That stack is another expression's, or there is none. */
  elsewhere: 1,
  /** It reads weights that the layer's attribute does not name, as a layer that shares them does. */
  borrowedWeights: 0.25,
  /** A number of the call is not among its constants. That outweighs its stack and its weights together. */
  missingNumber: 1,
  /** For each cast or broadcast that it passes through. A node that reads the argument itself wins with any stack. */
  adapter: 2,
  /** It reads a carried value that is named after another variable. */
  otherVariable: 2,
  /** The operation left no node, although one fits it. */
  vanished: 2,
  /** It is not the last result of the call's nodes, or those end somewhere else. */
  otherResult: 2,
  /** It ends after the last node that is tied to the call. The nearer, the better, and any is better than a guess. */
  pastEnd: (gap: number): number => 2 + gap / 10,
  /** Nothing speaks for it, until a later operator reads it. */
  guess: 3,
  /** It ends before a node that is tied to the call. The later, the better. */
  beforeEnd: (id: number): number => 4 + 1 / (1 + id),
} as const;
