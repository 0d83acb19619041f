/** Lines count from 1, columns count UTF-16 units from 0, and the end is exclusive. */
export interface Span {
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
}
