"""Background jobs, and results that follow their inputs."""
