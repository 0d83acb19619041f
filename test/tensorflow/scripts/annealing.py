"""Usage: annealing.py STEPS [FLOOR]. The softmax underflows in the last step, unless it is clipped there at FLOOR."""
import json
import sys

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(0)
net = keras.Sequential([keras.Input((4,)), keras.layers.Dense(5, activation="tanh"), keras.layers.Dense(3)])
optimizer = keras.optimizers.SGD(0.01, momentum=0.9)


@tf.function
def train_step(x, labels, temperature, floor=None):
    with tf.GradientTape() as tape:
        logits = net(x) / temperature
        probs = tf.nn.softmax(logits)
        if floor:
            probs = tf.clip_by_value(probs, floor, 1.0)
        logp = tf.math.log(probs)
        loss = -tf.reduce_mean(labels * logp)
    grads = tape.gradient(loss, net.trainable_variables)
    optimizer.apply_gradients(zip(grads, net.trainable_variables))
    return loss, grads


steps = int(sys.argv[1])
x = np.random.RandomState(0).normal(size=(6, 4)).astype("float32")
labels = np.eye(3, dtype="float32")[[0, 1, 2, 0, 1, 2]]
for step in range(steps):
    is_last = step == steps - 1
    floor = float(sys.argv[2]) if is_last and sys.argv[2:] else None
    loss, grads = train_step(x, labels, tf.constant(np.float32([[0.005 if is_last else 1]] + [[1]] * 5)), floor)
    print(step, float(loss), flush=True)
if floor:
    print(json.dumps({"loss": float(loss), "gradients": [grad.numpy().ravel().tolist() for grad in grads]}))
