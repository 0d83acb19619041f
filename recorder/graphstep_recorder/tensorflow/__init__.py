"""Recording TensorFlow, and running its operators for what-if. Importing this does not import TensorFlow."""
