"""Between TensorFlow's tensors and the debugger's descriptions of arrays."""
import tensorflow as tf
from graphstep_recorder.rerun.arrays import Description, read_array, write_array


def read_tensor(description: Description) -> tf.Tensor:
    return tf.cast(tf.constant(read_array(description)), description["dtype"])


def write_tensor(tensor: tf.Tensor) -> Description:
    if tensor.dtype == tf.bfloat16:
        return {**write_tensor(tf.cast(tensor, tf.float32)), "dtype": "bfloat16", "storedAs": "float32"}
    return write_array(tensor.__array__())
