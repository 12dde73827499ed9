"""This package runs background jobs, and keeps results in step with their inputs."""
