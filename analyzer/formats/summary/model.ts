/** A run's lineage as plain data. What was not recorded is absent, never zero. */

export type LineageValue = number | string | boolean | null | readonly LineageValue[] | LineageValues;

export interface LineageValues {
  readonly [name: string]: LineageValue;
}

export interface TrainLineage {
  /** This, the optimizer and the loss function are class names. */
  readonly network?: string;
  readonly optimizer?: string;
  readonly lossFunction?: string;
  /** The first, where there is a schedule. */
  readonly learningRate?: number;
  readonly epochs?: number;
  readonly batchSize?: number;
  readonly parallelMode?: string;
  readonly devices?: number;
  /** That of the last step. */
  readonly loss?: number;
  readonly datasetPath?: string;
  /** The number of batches times the batch size. */
  readonly datasetSize?: number;
  readonly checkpoint?: string;
  /** In bytes. */
  readonly checkpointSize?: number;
}

export interface EvaluationLineage {
  readonly metrics: LineageValues;
  readonly datasetPath?: string;
  readonly datasetSize?: number;
}

/** A transform of a map, or a sampler. */
export interface DatasetOperation {
  readonly name: string;
  readonly parameters: LineageValues;
}

/** A stage of the dataset pipeline, with all that leads to it. */
export interface DatasetGraph {
  /** Such as `Batch`, `Map` or `GeneratorDataset`. */
  readonly type: string;
  readonly parameters: LineageValues;
  readonly operations: readonly DatasetOperation[];
  readonly sampler?: DatasetOperation;
  /** The stages that it reads. */
  readonly children: readonly DatasetGraph[];
}

export interface Lineage {
  readonly trainLineage?: TrainLineage;
  readonly evaluationLineage?: EvaluationLineage;
  /** The pipeline's last stage. */
  readonly datasetGraph?: DatasetGraph;
  /** From TensorBoard's `hparams`. Its last value of each scalar is among the evaluation's metrics. */
  readonly hyperparameters?: LineageValues;
  /** The collector's `custom_lineage_data`. */
  readonly userDefined: LineageValues;
}
