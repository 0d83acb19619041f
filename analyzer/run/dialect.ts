/** How a framework's Python interface turns into graph nodes. */
export interface Dialect {
  /** The method that runs when a cell is called. */
  readonly callMethod: string;
}
