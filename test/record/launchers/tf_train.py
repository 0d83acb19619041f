import tensorflow as tf


@tf.function
def root(x):
    y = tf.sqrt(x)
    return y


for step in range(5):
    print("step", step, root(tf.cast([1.5 - step], tf.float32)))
