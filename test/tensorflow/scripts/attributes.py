"""Runs operators whose attributes are lists. With a folder, it runs them in a session that dumps there."""
import sys

import tensorflow as tf
from tensorflow.python import debug as tf_debug


def compute(x: tf.Tensor) -> list[tf.Tensor]:
    buckets = tf.raw_ops.Bucketize(input=x, boundaries=[0.5, 2.0], name="buckets")
    return [buckets, *tf.raw_ops.IdentityN(input=[x, buckets], name="pair")]


if sys.argv[1:]:
    with tf.Graph().as_default():
        given = tf.compat.v1.placeholder(tf.float32, [2])
        results = compute(given)
        tf_debug.DumpingDebugWrapperSession(tf.compat.v1.Session(), sys.argv[1]).run(results, {given: [0, 1]})
else:
    tf.function(compute)(tf.constant([0.0, 1.0]))
