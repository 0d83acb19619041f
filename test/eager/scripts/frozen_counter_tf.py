"""A traced function reads a Python number once. Its weights and data are unseeded."""
import sys

import keras
import tensorflow as tf

scale = 1.0
model = keras.Sequential([keras.layers.Dense(8, activation="tanh"), keras.layers.Dense(2)])
optimizer = keras.optimizers.SGD(0.1)


@tf.function
def train_step(x, y):
    with tf.GradientTape() as tape:
        out = model(x)
        scaled = out * scale
        loss = tf.reduce_mean(tf.square(scaled - y))
    optimizer.apply(tape.gradient(loss, model.trainable_variables), model.trainable_variables)
    return loss


while True:
    train_step(tf.random.normal((5, 4)), tf.random.normal((5, 2)))
    scale *= float(sys.argv[1])
