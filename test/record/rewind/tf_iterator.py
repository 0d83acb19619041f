"""A step that takes its own batch, as Keras 2's does. Batch 20 has a zero."""
import keras
import numpy as np
import tensorflow as tf

weight = tf.Variable([1.0, 2.0])
optimizer = keras.optimizers.SGD(0.01)


@tf.function
def train_step(batches):
    x = next(batches)["x"]
    with tf.GradientTape() as tape:
        scaled = tf.math.log(x) * weight
        loss = tf.reduce_sum(scaled)
    optimizer.apply([tape.gradient(loss, weight)], [weight])
    return loss


batches = iter(tf.data.Dataset.from_tensor_slices({"x": np.abs(np.arange(30, dtype="float32") - 20), "id": np.arange(30)}))
for step in range(30):
    print(step, float(train_step(batches)))
