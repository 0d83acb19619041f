/**
 * The script of a plan. With the argument `faulty` it has the fault, and without that it is the healthy twin. The last
 * feature is a gate, which is 1 but in the one sample that sets the fault off.
 */
import { type Plan, STEPS } from './plan';

export const MARK = '# the fault';

const indent = (lines: readonly string[], depth: number) =>
  lines.map((line) => ' '.repeat(4 * depth) + line).join('\n');

function forwardLines({ framework, kind, formula, blocks, position }: Plan): string[] {
  const isMindSpore = framework === 'mindspore';
  const sum = (value: string) => (isMindSpore ? `ops.sum(${value}, -1, True)` : `ops.sum(${value}, -1, keepdims=True)`);
  const faults = {
    forward: {
      log: 'h = h + ops.log(gate)',
      sqrt: 'h = h * ops.sqrt(gate - 0.5)',
      divide: 'h = (h + 2) / gate',
      exp: 'h = h + ops.exp(200 * (1 - gate))',
    }[formula],
    backward: `h = h + ops.sqrt(${sum('(h * h + 1) * gate')})`,
    statistic: isMindSpore ? 'h = self.frozen(h)' : 'h = self.frozen(h, training=False)',
  };
  const lines = blocks.map((block, i) => {
    const dense = `self.dense${i}(h)`;
    if (block === 'residual') return [`h = h + ${dense}`];
    if (block === 'norm') return [`h = self.norm${i}(${dense})`];
    if (block === 'attention') return [`scores = ${dense} + self.mask`, `h = h * ops.softmax(scores, -1)`];
    if (block !== 'guard') return [`h = ops.${block}(${dense})`];
    return [`t = ops.stop_gradient(h)`, `h = ${dense} + ops.where(t > 0, ops.log(t), ops.zeros_like(t))`];
  });
  const fault = kind in faults ? [`${faults[kind as keyof typeof faults]}  ${MARK}`] : [];
  const first = `h = self.first(x)${kind === 'data' || kind === 'weight' ? `  ${MARK}` : ''}`;
  return ['gate = x[:, -1:]', first, ...lines.toSpliced(position, 0, fault).flat(), 'return self.last(h)'];
}

function data({ seed, kind, loop, step, sample }: Plan): string {
  const steps = kind === 'backward' && loop === 'scaled' ? ':' : step;
  const fault = { data: `X[${step}, ${sample}, 1] = np.nan`, weight: 'pass', statistic: 'pass' }[kind as string];
  return `IS_FAULTY = "faulty" in sys.argv
rng = np.random.default_rng(${seed})
X = rng.normal(size=(${STEPS}, 4, 5)).astype("float32")
Y = rng.normal(size=(${STEPS}, 4, 2)).astype("float32")
X[..., -1] = 1
if IS_FAULTY:
    ${fault ?? `X[${steps}, ${sample}, -1] = 0`}`;
}

function layers({ blocks, width }: Plan, dense: (from: number, to: number) => string, norm: string): string[] {
  const own = blocks.flatMap((block, i) => [
    `self.dense${i} = ${dense(width, width)}`,
    ...(block === 'norm' ? [`self.norm${i} = ${norm}`] : []),
  ]);
  return [`self.first = ${dense(5, width)}`, ...own, `self.last = ${dense(width, 2)}`];
}

const MINDSPORE_LOOPS: Record<Plan['loop'], (update: string) => string> = {
  fit: () => `class Spoiler(ms.train.Callback):
    def on_train_step_begin(self, context):
        spoil(context.original_args().cur_step_num - 1)


batches = ms.dataset.NumpySlicesDataset((X, Y), ["x", "y"], shuffle=False)
ms.train.Model(net, nn.MSELoss(), nn.Adam(weights, 0.01)).train(1, batches, Spoiler(), dataset_sink_mode=False)`,
  custom: (update) => `@ms.jit
def step(x, y):
    loss, grads = gradients(x, y)
    for weight, grad in zip(weights, grads):
        ${update}
    return loss`,
  twice: (update) => `@ms.jit
def step(x, y):
    loss = 0
    for _ in range(2):
        loss, grads = gradients(x, y)
        for weight, grad in zip(weights, grads):
            ${update}
    return loss`,
  scaled: () => `scaler = ms.amp.DynamicLossScaler(1024.0, 2, 1000)
optimizer = nn.SGD(weights, 0.01)


def scaled_loss(x, y):
    return scaler.scale(loss_of(x, y))


scaled = ms.value_and_grad(scaled_loss, None, weights)


@ms.jit
def step(x, y):
    loss, grads = scaled(x, y)
    loss = scaler.unscale(loss)
    is_finite = ops.stack([ops.isfinite(grad).all() for grad in grads]).all()
    if is_finite:
        optimizer(scaler.unscale(grads))
    scaler.adjust(is_finite)
    return loss`,
  eager: () => `def step(x, y):
    loss, grads = gradients(x, y)
    for weight, grad in zip(weights, grads):
        weight.set_data(weight - 0.01 * grad)
    return loss`,
};

function mindspore(plan: Plan): string {
  const { seed, kind, loop, width, step } = plan;
  const rate = kind === 'optimizer' ? '0.01 * grad / x[:, -1].min()' : '0.01 * grad';
  const update = `ops.assign_sub(weight, ${rate})${kind === 'optimizer' ? `  ${MARK}` : ''}`;
  // On the CPU, MindSpore 2.10 can lose a set_data between two compiled calls, and the fault with it.
  const spoil = {
    weight: `ops.assign(net.first.bias, Tensor(np.full(${width}, np.nan, "float32")))`,
    statistic: `ops.assign(net.frozen.moving_variance, Tensor(np.full(${width}, -1, "float32")))`,
  }[kind as string];
  return `import sys

import mindspore as ms
import numpy as np
from mindspore import Tensor, nn, ops

ms.set_context(mode=ms.${loop === 'eager' ? 'PYNATIVE' : 'GRAPH'}_MODE)
ms.set_seed(${seed})
${data(plan)}


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
${indent(
  layers(plan, (from, to) => `nn.Dense(${from}, ${to})`, `nn.LayerNorm([${width}])`),
  2,
)}
        self.mask = Tensor([-np.inf] + [0] * ${width - 1}, ms.float32)
        ${kind === 'statistic' ? `self.frozen = nn.BatchNorm1d(${width}, affine=False, use_batch_statistics=False)` : ''}

    ${loop === 'eager' ? '@ms.jit' : ''}
    def construct(self, x):
${indent(forwardLines(plan), 2)}


def loss_of(x, y):
    return ((net(x) - y) ** 2).mean()


def spoil(number):
    if IS_FAULTY and number == ${step}:
        ${spoil ?? 'pass'}


net = Net()
weights = ms.ParameterTuple(net.trainable_params())
gradients = ms.value_and_grad(loss_of, None, weights)
${MINDSPORE_LOOPS[loop](update)}


for number in range(${loop === 'fit' ? 0 : STEPS}):
    spoil(number)
    print(step(Tensor(X[number]), Tensor(Y[number])))
`;
}

function tensorflow(plan: Plan): string {
  const { seed, kind, loop, width, step } = plan;
  const rate = kind === 'optimizer' ? '0.01 * grad / tf.reduce_min(x[:, -1])' : '0.01 * grad';
  const spoil = {
    weight: `net.first.bias.assign(np.full(${width}, np.nan, "float32"))`,
    statistic: `net.frozen.moving_variance.assign(np.full(${width}, -1, "float32"))`,
  }[kind as string];
  const optimizer = loop === 'scaled' ? 'keras.optimizers.LossScaleOptimizer(keras.optimizers.SGD(0.01))' : '"adam"';
  const fit = `net.compile(${optimizer}, "mse", metrics=["mae"])
spoiler = keras.callbacks.LambdaCallback(on_train_batch_begin=lambda number, logs: spoil(number))
net.fit(X.reshape(-1, 5), Y.reshape(-1, 2), batch_size=4, shuffle=False, verbose=0, callbacks=[spoiler])`;
  const custom = `forward = ${loop === 'eager' ? 'tf.function(net.call)' : 'net'}


${loop === 'eager' ? '' : '@tf.function'}
def step(x, y):
    for _ in range(${loop === 'twice' ? 2 : 1}):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean((forward(x) - y) ** 2)
        for weight, grad in zip(net.trainable_weights, tape.gradient(loss, net.trainable_weights)):
            weight.assign_sub(${rate})${kind === 'optimizer' ? `  ${MARK}` : ''}
    return loss


for number in range(${STEPS}):
    spoil(number)
    print(step(tf.constant(X[number]), tf.constant(Y[number])))`;
  return `import sys

import keras
import numpy as np
import tensorflow as tf
from keras import layers, ops

keras.utils.set_random_seed(${seed})
${data(plan)}


class Net(keras.Model):
    def __init__(self):
        super().__init__()
${indent(
  layers(plan, (_, to) => `layers.Dense(${to})`, 'layers.LayerNormalization()'),
  2,
)}
        self.mask = tf.constant([-np.inf] + [0] * ${width - 1})
        ${kind === 'statistic' ? 'self.frozen = layers.BatchNormalization(trainable=False)' : ''}

    def call(self, x):
${indent(forwardLines(plan), 2)}


def spoil(number):
    if IS_FAULTY and number == ${step}:
        ${spoil ?? 'pass'}


net = Net()
net(np.ones((4, 5), "float32"))
${loop === 'fit' || loop === 'scaled' ? fit : custom}
`;
}

export const scriptOf = (plan: Plan): string => (plan.framework === 'mindspore' ? mindspore(plan) : tensorflow(plan));
