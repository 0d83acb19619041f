"""Records PyTorch, which runs eagerly."""
