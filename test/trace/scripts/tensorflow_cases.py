"""Small runs with a NaN or Inf that is easy to blame on the wrong operator. The argument names the function to run."""
import sys

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(0)


def updated_twice():
    weight = tf.Variable([0.0, 4.0])

    @tf.function
    def step():
        for _ in range(2):
            with tf.GradientTape() as tape:
                loss = tf.reduce_sum(tf.sqrt(weight))  # updated_twice
            weight.assign_sub(tape.gradient(loss, weight))
        return loss

    step()


def bad_label():
    x, y = np.ones((6, 3), "float32"), np.ones((6, 1), "float32")
    held_out = y.copy()
    held_out[5] = np.nan
    model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
    model.compile("sgd", "mse")
    model.fit(x, y, batch_size=3, validation_data=(x, held_out), shuffle=False, verbose=0)


def half_mask():
    @tf.function
    def attend(scores, padding):
        return tf.nn.softmax(scores + padding * -1e9)  # half_mask

    attend(tf.ones((1, 2), tf.float16), tf.constant([[0, 1]], tf.float16))


def captured():
    mask, layer = tf.constant([0, -np.inf]), keras.layers.Dense(2, name="scores")
    layer.build((1, 2))
    tf.function(lambda x: tf.nn.softmax(layer(x) + mask) * layer.bias)(tf.ones((1, 2)))


def xla_label():
    model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(3, "softmax")])
    model.compile("sgd", "sparse_categorical_crossentropy", jit_compile=True)
    model.fit(np.ones((2, 3), "float32"), np.array([0, 3]), verbose=0)


def large():
    tf.function(lambda x: tf.tile(x, [40000]))(tf.constant([1.5]))


def fresh_gate():
    gate = tf.Variable(tf.fill((1, 1, 4), 1e-9))
    tf.function(lambda x: x + tf.cast(gate, x.dtype) * x)(tf.ones((2, 3, 4), tf.float16))


def two_heads(activation):
    heads = [tf.Variable(tf.fill((3, 2), sign)) for sign in (1.0, -1.0)]

    @tf.function
    def step(x, has_target):
        with tf.GradientTape() as tape:
            out = tf.concat([x @ heads[0], activation(x @ heads[1])], -1)
            loss = tf.reduce_sum(out * has_target)
        return tape.gradient(loss, heads)

    step(tf.ones((2, 3)), tf.constant([1.0, 1.0, 0.0, 0.0]) if activation is tf.identity else tf.ones(4))


def unused_head():
    two_heads(tf.identity)


def dead_head():
    two_heads(tf.nn.relu)


def filtered():
    tf.function(lambda x: (tf.math.log(x), x * np.nan))(tf.ones(2))


def wrong_shape():
    tf.function(lambda x: tf.matmul(x, x))(tf.ones((2, 3)))


globals()[sys.argv[1]]()
