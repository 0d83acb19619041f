"""Trains residual blocks of Keras's stock layers. The environment gives STEPS, BLOCKS and BATCH, and DUMP for a dump made by hand."""
import os

import keras
import numpy as np
import tensorflow as tf
from keras import layers

if "DUMP" in os.environ:
    tf.debugging.experimental.enable_dump_debug_info(os.environ["DUMP"], "FULL_TENSOR", circular_buffer_size=-1)
keras.utils.set_random_seed(0)
steps, blocks, batch = (int(os.environ.get(name, 2)) for name in ("STEPS", "BLOCKS", "BATCH"))

inputs = keras.Input((96, 96, 3))
features = layers.Conv2D(8, 3, 2)(inputs)
for _ in range(blocks):
    features = features + layers.ReLU()(layers.BatchNormalization()(layers.Conv2D(8, 3, padding="same")(features)))
model = keras.Model(inputs, layers.Dense(10)(layers.GlobalAveragePooling2D()(features)))
optimizer = keras.optimizers.SGD(1e-4)
optimizer.build(model.trainable_weights)


@tf.function
def step(images: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
    with tf.GradientTape() as tape:
        x = model(images, training=True)
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, x))  # stop
    optimizer.apply(tape.gradient(loss, model.trainable_weights), model.trainable_weights)
    return loss


random = np.random.default_rng(0)
for _ in range(steps):
    print(step(random.normal(size=(batch, 96, 96, 3)).astype("f4"), random.integers(0, 10, batch)))
