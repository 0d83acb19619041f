/** The names that a hand-written MindSpore training step uses. */
import type { TrainingNames } from '../../../run/dialect';

const GRAD_OPERATION = 'mindspore.ops.GradOperation';

export const training: TrainingNames = {
  listMethod: 'trainable_params',
  optimized: { attribute: 'parameters', keyword: 'params', orderKey: 'order_params' },
  keepMethod: 'set_grad',
  wrapperWeights: 'weights',
  wrapperObjects: [
    { attribute: 'grad', path: GRAD_OPERATION, flags: ['get_by_list', 'sens_param'] },
    { attribute: 'grad_no_sens', path: GRAD_OPERATION, flags: ['get_by_list'] },
    { attribute: 'grad_reducer', path: 'mindspore.nn.DistributedGradReducer', flags: [] },
  ],
  lossPositions: new Map(Object.entries({ WithLossCell: 1, WithEvalCell: 1, Model: 1, build_train_network: 2 })),
  lossKeyword: 'loss_fn',
  bias: /(bias|beta)[^.]*$/,
  statistic: /(moving|running)_(mean|var|variance)$/,
};
