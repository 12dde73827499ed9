"""Pictures: finding them, decoding them, and describing each as a vector."""
