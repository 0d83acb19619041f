"""Usage: tf_loop.py STEPS [ask]. It prints each loss, and at the end a digest of all the state.

`ask` waits for a line of input before steps 20 and 40.
"""
import hashlib
import sys

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(0)
net = keras.Sequential([keras.Input([4]), keras.layers.Dense(8, "tanh"), keras.layers.Dropout(0.3), keras.layers.Dense(1)])
optimizer = keras.optimizers.Adam(0.01)


@tf.function
def train_step(x):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(net(x, training=True) ** 2)
    optimizer.apply(tape.gradient(loss, net.trainable_variables), net.trainable_variables)
    return loss


random = np.random.default_rng(0)
for step in range(int(sys.argv[1])):
    if "ask" in sys.argv and step in (20, 40):
        print(f"before {step}?")
        sys.stdin.readline()
    print(step, train_step(tf.constant(random.normal(size=(6, 4)), tf.float32)).numpy().tolist())
print(hashlib.sha1(b"".join(weight.numpy().tobytes() for weight in [*net.variables, *optimizer.variables])).hexdigest())
