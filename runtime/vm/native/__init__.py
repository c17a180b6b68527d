"""The runtime's side of the native tier, which docs/native.md describes.

`entries` takes a frame from the interpreter into native code, and `exits` brings it back. The other
modules hold the primitives that native code is made of.
"""
