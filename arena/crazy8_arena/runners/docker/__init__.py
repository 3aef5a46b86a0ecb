"""The `docker` runner. It names no host path, so it also works with Docker Desktop and from inside a container."""
