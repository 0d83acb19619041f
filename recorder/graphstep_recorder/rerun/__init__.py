"""What the what-if runners of both frameworks share."""
