/** Five ports to MindSpore, and faults to plant in them. The faults of one list are planted together. */

export interface Fault {
  readonly edit: readonly [from: string, to: string];
  /** A part of the line that is at fault, once edited. By default, the edit's own line. */
  readonly at?: string;
  readonly says?: RegExp;
}

export interface Port {
  readonly reference: 'torch' | 'tensorflow';
  readonly variants: readonly (readonly Fault[])[];
}

const fault = (from: string, to: string, at?: string, says?: RegExp): Fault => ({ edit: [from, to], at, says });

export const PORTS: Readonly<Record<string, Port>> = {
  transformer: {
    reference: 'torch',
    variants: [
      [
        fault(
          '(width,), epsilon=1e-5',
          '(width,)',
          'self.norm1(x)',
          /`epsilon` is 1e-7 here and `eps` 1e-5 in the reference.*made at train\.py:32/,
        ),
        fault('axis=-1', 'axis=-2'),
        fault(
          'GELU(approximate=False)',
          'GELU()',
          'self.act(h)',
          /`approximate` is True here and `approximate` 'none'/,
        ),
        fault('return x + h', 'return h'),
        fault('learning_rate=1e-3', 'learning_rate=1e-3, beta2=0.98', undefined, /`beta2` is 0.98 here/),
      ],
      [
        fault('x = x + self.drop(', 'x = x - self.drop('),
        fault('x = x + self.pos', 'x = x * 4.0 + self.pos'),
        fault('ops.matmul(weights, values)', 'ops.matmul(weights, ops.stop_gradient(values))'),
        fault('targets.reshape(-1))', 'targets.reshape(-1), label_smoothing=0.1)'),
        fault('nn.Adam(', 'nn.AdamWeightDecay(', undefined, /AdamWeightDecay/),
      ],
    ],
  },
  cnn: {
    reference: 'torch',
    variants: [
      [
        fault('pad_mode="pad", padding=1, ', '', 'self.entry(x)', /`pad_mode` is 'same'/),
        fault('LeakyReLU(0.1)', 'LeakyReLU()', 'self.act(x)', /`alpha` is 0.2 here and `negative_slope` 0.1/),
        fault(
          'momentum=0.9',
          'momentum=0.1',
          'self.norm_b(h)',
          /`momentum` is 0.1 here and `momentum` 0.1 in the reference, which is 0.9/,
        ),
        fault('p=0.25', 'p=0.75', 'self.dropout(hidden)', /`p` is 0.75 here and `p` 0.25/),
        fault(', "weight_decay": 5e-4', '', 'nn.Momentum', /`weight_decay` is 0 here and `weight_decay` 5e-4/),
      ],
      [
        fault(', has_bias=True', '', 'self.entry(x)', /`has_bias` is False/),
        fault('eps=1e-5', 'eps=1e-3', 'self.entry_norm(x)', /`eps` is 0.001 here/),
        fault('h = ops.relu(h)', 'h = ops.elu(h)'),
        fault('x.mean((2, 3))', 'x.sum((2, 3))'),
        fault('CrossEntropyLoss()', 'CrossEntropyLoss(reduction="sum")'),
        fault(
          '[{"params": net.trainable_params(), "weight_decay": 5e-4}], 0.05, 0.9',
          'net.trainable_params(), 0.05, 0.9, weight_decay=5e-4',
          undefined,
          /no weight decay to gamma/,
        ),
      ],
    ],
  },
  keras: {
    reference: 'tensorflow',
    variants: [
      [
        fault('eps=1e-3, ', '', 'nn.BatchNorm2d', /`eps` is 1e-5 here and `epsilon` 0.001/),
        fault('nn.MaxPool2d', 'nn.AvgPool2d'),
        fault('ops.elu(x)', 'ops.relu(x)'),
        fault('nn.MSELoss()', 'nn.L1Loss()'),
        fault('params(), 0.1', 'params(), 0.01', undefined, /`learning_rate` is 0.01 here/),
      ],
      [
        fault(', momentum=0.99', '', 'nn.BatchNorm2d', /`momentum` is 0.9 here/),
        fault('ops.sigmoid(x)', 'ops.hardsigmoid(x)'),
      ],
    ],
  },
  unet: {
    reference: 'torch',
    variants: [
      [
        fault('dilation=2, ', '', 'self.c2(small)', /`dilation` is \(1, 1\) here/),
        fault('align_corners=False', 'align_corners=True', undefined, /`align_corners` is True here/),
        fault('        merged = ops.relu(merged)\n', '', 'merged = self.c4(both)'),
        fault(', nesterov=True', '', 'nn.SGD', /`nesterov` is False here/),
      ],
      [fault('x * ops.sigmoid(x)', 'x * ops.sigmoid(1.702 * x)'), fault('self.c3(small))', '-self.c3(small))')],
      [fault('[skip, large]', '[large, skip]'), fault('criterion(logits, masks)', 'criterion(masks, logits)')],
    ],
  },
  resnet: {
    reference: 'torch',
    variants: [
      [
        fault('net.max_pool = ', '_ = ', 'self.max_pool(x)', /`pad_mode` is 'same'/),
        fault('0.01, 0.9', '0.01, 0.8', undefined, /`momentum` is 0.8 here/),
      ],
    ],
  },
};
