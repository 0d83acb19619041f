"""A compiled function with an eager loss, which breaks in step 2, and an eager update."""
import tensorflow as tf

w = tf.Variable(tf.ones((4, 3)), name="w")


@tf.function
def net(x):
    return x @ w


for i in range(3):
    with tf.GradientTape() as tape:
        out = net(tf.fill((2, 4), float(i)))
        shifted = out + (-100 if i == 2 else 100)
        loss = tf.reduce_mean(tf.math.log(shifted))
    gradient = tape.gradient(loss, w)
    change = 0.1 * gradient
    w.assign_sub(change)
    print(shifted.numpy().sum(), change.numpy().sum())
