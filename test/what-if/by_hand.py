"""Updates weights without an optimizer. It prints the gradients of an eager run, as it is and with `h` edited."""
import json

import keras
import numpy as np
import tensorflow as tf

random = np.random.default_rng(0)
w, v = (tf.Variable(random.normal(size=(4, 4)).astype("float32") / 2, name=name) for name in "wv")
b = tf.Variable(tf.ones(4), name="b")
dense = keras.layers.Dense(4)
dense.build((5, 4))
adam = keras.optimizers.Adam()
adam.build(dense.trainable_weights)


def step(x, edit=None):
    with tf.GradientTape() as tape:
        h = tf.tanh(x @ w + b)
        out = dense((edit(h) if edit else h) @ v)
        loss = tf.reduce_mean(tf.square(out))
    gw, gv, gb, *rest = tape.gradient(loss, [w, v, b, *dense.trainable_weights])
    if tf.executing_eagerly():
        return [gradient.numpy().ravel().tolist() for gradient in (gw, gv, gb, *rest)]
    w.assign_sub(0.1 * gw)
    v.assign(v - 0.1 * gv)
    b.assign_add(-0.1 * gb)
    adam.apply_gradients(zip(rest, dense.trainable_weights))
    return loss


def edited(h):
    return tf.cumsum(tf.sort(h @ tf.transpose(h) @ h), 1) * tf.reduce_mean(tf.sort(tf.reshape(h, [-1]))[9:11])


batch = tf.cast(random.normal(size=(5, 4)), tf.float32)
print(json.dumps({"recorded": step(batch), "edited": step(batch, edited)}))
tf.function(step)(batch)
