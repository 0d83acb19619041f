"""A few steps with weights large enough to take a while to pack. The last batch holds a NaN."""
import os

import numpy as np
import tensorflow as tf

STEPS, WIDTH = 10, 768

print("process", os.getpid(), flush=True)
weights = [tf.Variable(one / 30) for one in np.random.default_rng(STEPS).standard_normal((2, WIDTH, WIDTH), np.float32)]


@tf.function
def train(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(tf.tanh(x @ weights[0]) @ weights[1] - y))
    for weight, gradient in zip(weights, tape.gradient(loss, weights)):
        weight.assign_sub(0.1 * gradient)
    return loss


for step in range(STEPS):
    x, y = np.random.default_rng(step).standard_normal((2, 64, WIDTH), np.float32)
    x[0, 0] = np.nan if step == STEPS - 1 else 0
    print("loss", float(train(x, y * (step + 1))), flush=True)
