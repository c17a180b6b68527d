"""Builds images for bare-metal cores, and runs them under QEMU. docs/bare-metal.md is the guide."""
