/**
 * What MindInsight 2.0.0 answered for the 2.0 dumps. `mindinsight/NAME.json.gz` is the output of `oracle.py` for the
 * fixture NAME, and `reuse-workbook.json.gz` holds the sheets of its `export_graphs`, as `readWorkbook` gives them.
 */
import fs from 'node:fs';
import zlib from 'node:zlib';

export const oracleOf = (name: string) =>
  JSON.parse(zlib.gunzipSync(fs.readFileSync(`test/library/mindinsight/${name}.json.gz`)).toString());
