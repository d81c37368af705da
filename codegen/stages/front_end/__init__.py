"""From raw samples to the scorer's inputs."""
