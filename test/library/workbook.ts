import fs from 'node:fs';
import { strFromU8, unzipSync } from 'fflate';

const ENTITIES = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
const textOf = (xml: string) => xml.replace(/<[^>]*>/g, '').replace(/&(\w+);/g, (_, name) => ENTITIES[name]);

/** Each sheet's rows by its name, with every cell as text, and the sheets' XML. */
export function readWorkbook(file: string): { sheets: Record<string, string[][]>; xml: string[] } {
  const parts = unzipSync(fs.readFileSync(file));
  const part = (name: string) => strFromU8(parts[`xl/${name}.xml`]);
  const strings = [...part('sharedStrings').matchAll(/<si>(.*?)<\/si>/gs)].map(([, text]) => textOf(text));
  const names = [...part('workbook').matchAll(/<sheet [^>]*?name="(.*?)"/g)].map(([, name]) => name);
  const xml = names.map((_, i) => part(`worksheets/sheet${i + 1}`));
  const cellsOf = (row: string) => {
    const cells = [];
    for (const [, attributes, body] of row.matchAll(/<c ([^>]*[^/>])>(.*?)<\/c>/gs)) {
      const column = /\br="(.)/.exec(attributes)[1].charCodeAt(0) - 65;
      cells[column] = attributes.includes('t="s"') ? strings[textOf(body)] : textOf(body);
    }
    return Array.from(cells, (cell) => cell ?? '');
  };
  const rowsOf = (sheet: string) => [...sheet.matchAll(/<row.*?<\/row>/gs)].map(([row]) => cellsOf(row));
  return { sheets: Object.fromEntries(names.map((name, i) => [name, rowsOf(xml[i])])), xml };
}
