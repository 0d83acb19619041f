// A reporter for Node's test runner: the file of each failed test, one on a line.
import { fileURLToPath } from 'node:url';

export default async function* failedFiles(events) {
  for await (const { type, data } of events) {
    if (type === 'test:fail') yield `${data.file?.startsWith('file:') ? fileURLToPath(data.file) : data.file}\n`;
  }
}
