"""The runtime's side of the native tier, which docs/native.md describes.

`numbers`, `sequences`, `objects` and `frames` hold the primitives that native code is made of.
`entries` takes a frame from the interpreter into native code, and `exits` brings it back.
"""
