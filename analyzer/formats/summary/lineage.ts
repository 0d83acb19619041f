/** Decodes the records of a lineage file. */
import type { Contents } from './log-file';
import { decoder, given, type Int64, toNumber } from './messages';
import type { DatasetGraph, DatasetOperation, Lineage, LineageValue, LineageValues, TrainLineage } from './model';

const LONGEST_LINEAGE_MIB = 16;

const entry = (name: string, type: string): string =>
  `message ${name} { optional string key = 1; optional ${type} value = 2; }`;

const decodeEvent = decoder<EventRecord>(
  `message Event { optional Train train = 6; optional Evaluation evaluation = 7; optional Stage pipeline = 9; optional Custom custom = 10; }
  message Train { optional Settings settings = 1; optional Dataset dataset = 2; optional Algorithm algorithm = 3; optional Model model = 4; }
  message Settings {
    optional string optimizer = 1; optional float learningRate = 2; optional string lossFunction = 3; optional int32 epochs = 4;
    optional string parallelMode = 5; optional int32 devices = 6; optional int32 batchSize = 8;
  }
  message Dataset { optional string path = 1; optional int32 size = 2; }
  message Algorithm { optional string network = 1; optional float loss = 2; }
  message Model { optional string path = 3; optional int64 size = 4; }
  message Evaluation { optional string metrics = 2; optional Dataset dataset = 3; }
  message Stage { repeated Stage children = 1; optional Parameters parameters = 2; repeated Operation operations = 3; optional Operation sampler = 4; }
  message Operation { optional Parameters parameters = 1; repeated int32 size = 2; repeated float weights = 3; }
  message Parameters { repeated Text texts = 1; repeated List lists = 2; repeated Flag flags = 3; repeated Whole wholes = 4; repeated Real reals = 5; }
  message Texts { repeated string items = 1; }
  message Custom { repeated Custom parts = 1; repeated Nested nested = 2; repeated Whole wholes = 3; repeated Text texts = 4; repeated Real reals = 5; }
  ${entry('Text', 'string')} ${entry('List', 'Texts')} ${entry('Flag', 'bool')} ${entry('Whole', 'int32')}
  ${entry('Real', 'double')} ${entry('Nested', 'Custom')}`,
  'Event',
);

type Entries<Value> = { key: string; value: Value }[];
type DatasetRecord = { path: string; size: number } | null;

interface TrainRecord {
  settings: TrainLineage | null;
  dataset: DatasetRecord;
  algorithm: TrainLineage | null;
  model: { path: string; size: Int64 } | null;
}

interface ParametersRecord {
  texts: Entries<string>;
  lists: Entries<{ items: string[] } | null>;
  flags: Entries<boolean>;
  wholes: Entries<number>;
  reals: Entries<number>;
}

interface OperationRecord {
  parameters: ParametersRecord | null;
  size: number[];
  weights: number[];
}

interface StageRecord {
  children: StageRecord[];
  parameters: ParametersRecord | null;
  operations: OperationRecord[];
  sampler: OperationRecord | null;
}

interface CustomRecord extends Pick<ParametersRecord, 'texts' | 'wholes' | 'reals'> {
  parts: CustomRecord[];
  nested: Entries<CustomRecord | null>;
}

interface EventRecord {
  train: TrainRecord | null;
  evaluation: { metrics: string; dataset: DatasetRecord } | null;
  pipeline: StageRecord | null;
  custom: CustomRecord | null;
}

const BARE_NUMBER = '\0number:';

/** JSON as Python writes it, with bare `NaN` and `Infinity`. Text that is no JSON stands for itself. */
function fromJson(text: string): LineageValue {
  try {
    const quoted = text.replace(/"(?:[^"\\]|\\.)*"?|NaN|-?Infinity/g, (token) =>
      token.startsWith('"') ? token : JSON.stringify(BARE_NUMBER + token),
    );
    return JSON.parse(quoted, (_key, value: unknown) =>
      typeof value === 'string' && value.startsWith(BARE_NUMBER) ? Number(value.slice(BARE_NUMBER.length)) : value,
    ) as LineageValue;
  } catch {
    return text;
  }
}

export const isValues = (value: LineageValue | undefined): value is LineageValues =>
  value instanceof Object && !Array.isArray(value);

const withoutAbsent = <Fields extends object>(fields: Fields): Fields =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Fields;

const datasetOf = (dataset: DatasetRecord) => ({
  datasetPath: given(dataset, 'path') || undefined,
  datasetSize: given(dataset, 'size'),
});

function trainOf({ settings, dataset, algorithm, model }: TrainRecord): TrainLineage {
  const paths = fromJson(model?.path ?? '');
  const path = isValues(paths) ? paths.ckpt : paths;
  const checkpoint = typeof path === 'string' && path ? path : undefined;
  // Without a checkpoint, the size is written as 0.
  const size = checkpoint === undefined ? undefined : given(model, 'size');
  const checkpointSize = size === undefined ? undefined : toNumber(size);
  const fields = Object.entries({ ...algorithm, ...settings }).filter(([name]) => !name.startsWith('$'));
  return withoutAbsent({ ...Object.fromEntries(fields), ...datasetOf(dataset), checkpoint, checkpointSize });
}

function metricsOf(text: string): LineageValues {
  const metrics = text ? fromJson(text) : {};
  return isValues(metrics) ? metrics : { metric: metrics };
}

/** A map's order is arbitrary, so the names are sorted. */
function valuesOf(entries: Entries<LineageValue>): LineageValues {
  const sorted = entries.toSorted((a, b) => Number(a.key > b.key) - Number(a.key < b.key));
  return Object.fromEntries(sorted.map(({ key, value }) => [key, value]));
}

function parametersOf(record: ParametersRecord | null): LineageValues {
  if (!record) return {};
  // The items of a list are each JSON, and so are a transform's arguments. Other texts are plain.
  const textOf = (key: string, text: string) =>
    text === 'None' ? null : key === 'tensor_op_params' ? fromJson(text) : text;
  return valuesOf([
    ...record.texts.map(({ key, value }) => ({ key, value: textOf(key, value) })),
    ...record.lists.map(({ key, value }) => ({
      key,
      value: value?.items.map((item) => fromJson(item || 'null')) ?? [],
    })),
    ...record.flags,
    ...record.wholes,
    ...record.reals,
  ]);
}

function operationOf({ parameters, size, weights }: OperationRecord): DatasetOperation {
  const { tensor_op_name, sampler_name, tensor_op_params, ...rest } = parametersOf(parameters);
  const name = tensor_op_name ?? sampler_name;
  const own = isValues(tensor_op_params) ? tensor_op_params : tensor_op_params ? { tensor_op_params } : {};
  const lists = { ...(size.length > 0 && { size }), ...(weights.length > 0 && { weights }) };
  return { name: typeof name === 'string' ? name : 'Unnamed', parameters: { ...own, ...rest, ...lists } };
}

function stageOf(record: StageRecord): DatasetGraph {
  const { op_type: type, ...parameters } = parametersOf(record.parameters);
  return withoutAbsent({
    type: typeof type === 'string' ? type : 'Unnamed',
    parameters,
    operations: record.operations.map(operationOf),
    sampler: record.sampler ? operationOf(record.sampler) : undefined,
    children: record.children.map(stageOf),
  });
}

function customEntries({ parts, nested, wholes, texts, reals }: CustomRecord): Entries<LineageValue> {
  const inner = nested.map(({ key, value }) => ({ key, value: valuesOf(value ? customEntries(value) : []) }));
  return [...parts.flatMap(customEntries), ...inner, ...wholes, ...texts, ...reals];
}

/** What is later wins, and the user's own values add up. */
const merge = (earlier: Lineage, later: Lineage): Lineage => ({
  ...earlier,
  ...later,
  userDefined: { ...earlier.userDefined, ...later.userDefined },
});

/** Only a training writes a pipeline and settings, or gives the user's own values again. */
const isFromTraining = (later: Lineage, earlier: Lineage): boolean =>
  Boolean(later.datasetGraph ?? later.trainLineage) ||
  Object.keys(later.userDefined).some((name) => Object.hasOwn(earlier.userDefined, name));

/** Each training and each evaluation begins a file. A training leaves behind all that describes an earlier model. */
export function mergeFiles(earlier: Lineage, later: Lineage): Lineage {
  const hasModel = earlier.datasetGraph ?? earlier.trainLineage ?? earlier.evaluationLineage;
  return hasModel && isFromTraining(later, earlier) ? later : merge(earlier, later);
}

export class LineageContents implements Contents {
  lineage: Lineage = { userDefined: {} };

  add(payload: Buffer): void {
    if (payload.length > LONGEST_LINEAGE_MIB * 2 ** 20) throw new Error(`it is longer than ${LONGEST_LINEAGE_MIB} MiB`);
    const { train, evaluation, pipeline, custom } = decodeEvent(payload);
    const added = withoutAbsent({
      trainLineage: train ? trainOf(train) : undefined,
      evaluationLineage: evaluation
        ? withoutAbsent({ metrics: metricsOf(evaluation.metrics), ...datasetOf(evaluation.dataset) })
        : undefined,
      datasetGraph: pipeline ? stageOf(pipeline) : undefined,
      userDefined: valuesOf(custom ? customEntries(custom) : []),
    });
    // The settings are the last that a training writes.
    const isAnother = this.lineage.trainLineage && isFromTraining(added, this.lineage);
    this.lineage = isAnother ? added : merge(this.lineage, added);
  }
}
