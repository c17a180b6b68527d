"""The preprocessor as a program for tiles, and the proof that it reproduces itself.

preprocessor.cpp    the vertices, whose inline Python drives the shared extractor and compiler
stage.py            runs one build of them, a request on each tile
bootstrap.py        builds them with themselves, and compares the bytes
"""
