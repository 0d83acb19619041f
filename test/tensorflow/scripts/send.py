"""Sends three runs of a Session to a grpc:// debug URL, and prints what each returned. One tensor needs several pieces."""
import sys

import numpy as np
import tensorflow.compat.v1 as tf
from tensorflow.python.debug.wrappers import grpc_wrapper

tf.disable_v2_behavior()
x = tf.placeholder(tf.float32, [3], name="x")
logs = tf.log(x, name="logs")
large = tf.multiply(tf.range(1_500_000, dtype=tf.float32), x[0], name="large")
with tf.Session() as plain:
    wrapper = getattr(grpc_wrapper, sys.argv[2])(plain, sys.argv[1].removeprefix("grpc://"))
    for step in range(3):
        values, many = wrapper.run([logs, large], {x: np.float32([2, 3, 2 - step])})
        print(values[2], many[-1], flush=True)
