"""Times the product and its peers in the same run. See `python -m benchmarks --help`."""
