/** Writes tables as an Excel workbook. */
import type { Blob } from 'node:buffer';
import fs from 'node:fs/promises';
import type { Stream } from 'node:stream';
import writeExcelFile, { type Cell, type Feature, type Row } from 'write-excel-file/node';
import { getCellAddress, getOrderOfSiblings, getSelfClosingTagMarkup } from 'write-excel-file/utility';
import { insertElementMarkupAccordingToOrderOfSiblings as insertInOrder } from 'write-excel-file/utility';
import { UserError } from '../analyzer/common/errors';
import type { Table, TableCell } from './sheets';

/** Excel refuses a workbook with a longer cell. */
const MAX_CELL_LENGTH = 32_767;
const WIDE_COLUMNS = /^(stack|attrs|scope|full_name|value)$/;
const SHEET = 'xl/worksheets/sheet{id}.xml';

/** The type is given, so that a name which starts with `=` stays text. */
function cellOf(value: TableCell): Cell & object {
  if (typeof value !== 'string') return { value, alignVertical: 'top' };
  const text = value.length > MAX_CELL_LENGTH ? `${value.slice(0, MAX_CELL_LENGTH - 3)}...` : value;
  return { value: text, type: String, wrap: true, alignVertical: 'top' };
}

/** Neighbouring rows with the same stack in their first column share one cell. */
function rowsOf({ columns, rows }: Table): Row[] {
  return rows.map(([first, ...rest], i) => {
    const sharesWith = (other: number) => columns[0] === 'stack' && rows[other]?.[0] === first;
    if (sharesWith(i - 1)) return [null, ...rest.map(cellOf)];
    let rowSpan = 1;
    while (sharesWith(i + rowSpan)) rowSpan++;
    return [{ ...cellOf(first!), ...(rowSpan > 1 && { rowSpan }) }, ...rest.map(cellOf)];
  });
}

function autoFilters(tables: readonly Table[]): Feature<Stream | Buffer | Blob> {
  const transform = (xml: string, _options: unknown, { sheetIndex }: { sheetIndex: number }): string => {
    const { columns, rows } = tables[sheetIndex]!;
    const filter = getSelfClosingTagMarkup('autoFilter', {
      ref: `A1:${getCellAddress(rows.length, columns.length - 1)}`,
    });
    return insertInOrder(xml, filter, getOrderOfSiblings(SHEET, 'worksheet')!, 'worksheet');
  };
  return { files: { transform: { [SHEET]: { transform } } } };
}

export async function writeWorkbook(tables: readonly Table[], file: string): Promise<void> {
  const sheets = tables.map((table) => ({
    sheet: table.name,
    data: [
      table.columns.map((value): Cell => ({ value, fontWeight: 'bold', backgroundColor: '#d9d9d9' })),
      ...rowsOf(table),
    ],
    columns: table.columns.map((name) => ({ width: WIDE_COLUMNS.test(name) ? 70 : 24 })),
    stickyRowsCount: 1,
    stickyColumnsCount: 1,
  }));
  const content = await writeExcelFile(sheets, { features: [autoFilters(tables)] }).toBuffer();
  await fs.writeFile(file, content).catch((error: Error) => {
    throw new UserError(`Cannot write ${file}: ${error.message.split(',')[0]}.`);
  });
}
