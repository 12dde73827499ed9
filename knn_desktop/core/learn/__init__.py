"""What is learned from the training rows: weights, k, chances, adjustments and ranges."""
