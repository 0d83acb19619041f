"""Usage: tf_train.py EPOCHS [CASE ...]. Keras's `fit` in epochs of 10 batches. At the end it prints a digest of all the state.

`late`: a zero is under the logarithm from batch 33 on. `xla` compiles with XLA, and `label` has a label out of range in batch 7.
`many` runs two steps in a call. `eager` makes a NaN outside the graph.
"""
import hashlib
import sys

import keras
import numpy as np
import tensorflow as tf

epochs, cases = int(sys.argv[1]), sys.argv[2:]
keras.utils.set_random_seed(0)


class Net(keras.Model):
    def __init__(self):
        super().__init__()
        self.body = keras.Sequential([keras.layers.Dense(8, use_bias=False), keras.layers.BatchNormalization(), keras.layers.Dropout(0.3)])
        self.head = keras.layers.Dense(3)
        self.left = self.add_weight(shape=(), initializer=keras.initializers.Constant(33 if "late" in cases else 1e6), trainable=False)

    def call(self, x, training=False):
        if training:
            self.left.assign_sub(1)
        scale = tf.math.log(tf.minimum(self.left, 2.0) * 2)
        return self.head(self.body(x, training=training) * scale)


class Eager(keras.callbacks.Callback):
    def on_epoch_end(self, epoch, logs):
        tf.sqrt(-tf.constant(logs["loss"]))


x = np.random.default_rng(0).normal(size=(60, 4)).astype("float32")
y = np.arange(60) % 3
y[38] += 5 * ("label" in cases)
net = Net()
rate = keras.optimizers.schedules.ExponentialDecay(0.01, 5, 0.9)
loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
net.compile(keras.optimizers.Adam(rate), loss, jit_compile="xla" in cases, steps_per_execution=1 + ("many" in cases))
net.fit(x, y, batch_size=6, epochs=epochs, shuffle=False, verbose=0, callbacks=[Eager()] * ("eager" in cases))
print(hashlib.sha1(b"".join(weight.numpy().tobytes() for weight in [*net.variables, *net.optimizer.variables])).hexdigest())
