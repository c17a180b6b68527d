"""Python inside C++ compute vertices, compiled ahead of time for thousands of tiles."""
