"""The port to a core with no operating system and no C library. docs/bare-metal.md is the guide."""
