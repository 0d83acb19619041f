/** One plane of a picture, drawn on a canvas. */
import { html } from '../dom';
import { INF_COLOUR, NAN_COLOUR, type Rgb, rgbOf } from './colours';

export interface Plane {
  readonly rows: number;
  readonly columns: number;
  /** One value, or one for each colour. */
  values(row: number, column: number): number[];
}

/** Beyond this, marks would hide the picture, and the colours are plain to see. */
const MOST_MARKS = 400;
const SMALLEST_MARK = 7;

const [NAN_RGB, INF_RGB] = [rgbOf(NAN_COLOUR), rgbOf(INF_COLOUR)];

/** A cross for a NaN and a ring for an infinity, large enough to find a single pixel by. */
function mark(pen: CanvasRenderingContext2D, x: number, y: number, cell: number, isNan: boolean): void {
  const reach = Math.min(Math.max(cell * 0.5, SMALLEST_MARK), 14) / 2;
  pen.fillStyle = isNan ? NAN_COLOUR : INF_COLOUR;
  if (cell < SMALLEST_MARK + 2) pen.fillRect(x - reach - 1, y - reach - 1, 2 * reach + 2, 2 * reach + 2);
  pen.beginPath();
  if (!isNan) pen.arc(x, y, reach * 0.8, 0, 2 * Math.PI);
  for (const side of isNan ? [-reach, reach] : []) {
    pen.moveTo(x - reach, y + side);
    pen.lineTo(x + reach, y - side);
  }
  pen.stroke();
}

/** `colourOf` gives red, green, blue and perhaps opacity for finite values. */
export function drawTile(plane: Plane, colourOf: (values: number[]) => Rgb | number[], width: number, height: number) {
  const { rows, columns } = plane;
  const image = new ImageData(columns, rows);
  const marks: [number, number, boolean][] = [];
  image.data.fill(255);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      const values = plane.values(row, column);
      const [isFinite, isNan] = [values.every(Number.isFinite), values.some(Number.isNaN)];
      image.data.set(isFinite ? colourOf(values) : isNan ? NAN_RGB : INF_RGB, 4 * (row * columns + column));
      if (!isFinite && marks.length <= MOST_MARKS) marks.push([row, column, isNan]);
    }
  }
  const small = html('canvas', { width: columns, height: rows });
  small.getContext('2d')!.putImageData(image, 0, 0);
  const canvas = html('canvas', { width: width * devicePixelRatio, height: height * devicePixelRatio });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const pen = canvas.getContext('2d')!;
  pen.imageSmoothingEnabled = false;
  pen.drawImage(small, 0, 0, canvas.width, canvas.height);
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.lineWidth = 1.5;
  const [across, down] = [width / columns, height / rows];
  for (const [row, column, isNan] of marks.length > MOST_MARKS ? [] : marks) {
    mark(pen, (column + 0.5) * across, (row + 0.5) * down, Math.min(across, down), isNan);
  }
  return canvas;
}
