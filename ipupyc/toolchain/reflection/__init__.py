"""Finds vertex classes and their fields, with no annotation by the user.

`expanded` takes the user's text from the C++ preprocessor's output, `brackets` parses it,
`declarations` guesses names from it, and `probe` has the C++ compiler confirm and measure them.
"""
