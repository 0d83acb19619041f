import fs from 'node:fs';

/** Writes through a rename, so that a reader never sees half of it. Writers that may overlap each need their own `suffix`. */
export function writeWhole(file: string, content: string | Uint8Array, suffix = 'new'): void {
  fs.writeFileSync(`${file}.${suffix}`, content);
  fs.renameSync(`${file}.${suffix}`, file);
}
