"""What "near" means: scales, levels and distances."""
