/** Laying out what commands print. */
import { elementCount, formatElements, type Tensor } from '../../analyzer/tensor';

export function table(rows: readonly (readonly string[])[]): string[] {
  const widths = (rows[0] ?? []).map((_, i) => rows.reduce((width, row) => Math.max(width, row[i]!.length), 0));
  return rows.map((row) =>
    row
      .map((cell, i) => cell.padEnd(widths[i]!))
      .join('  ')
      .trimEnd(),
  );
}

export function indexText(position: number, shape: readonly number[]): string {
  const index = shape.map((size, axis) => Math.floor(position / elementCount(shape.slice(axis + 1))) % size);
  return `[${index.join(', ')}]`;
}

const PER_LINE = 8;

/** Every element, each line headed by the index of its first. A marked element stands between asterisks. */
export function elementLines(tensor: Tensor, isMarked: (position: number) => boolean): string[] {
  const texts = formatElements(tensor, 0, elementCount(tensor.shape)).map((text, i) =>
    isMarked(i) ? `*${text}*` : text,
  );
  const width = texts.reduce((widest, text) => Math.max(widest, text.length), 0);
  const rowLength = tensor.shape.at(-1) ?? 1;
  const rows = [];
  for (let start = 0; start < texts.length;) {
    const end = start + Math.min(PER_LINE, rowLength - (start % rowLength));
    rows.push([
      indexText(start, tensor.shape),
      texts
        .slice(start, end)
        .map((text) => text.padStart(width))
        .join(' '),
    ]);
    start = end;
  }
  return table(rows);
}
