"""Turns a trace into a graph and a program.

lowerer            goes through the nodes, and adds the streams
maps, products     add the compute sets for the two kinds of vertex
blocks             cuts work into blocks, for tiles and for passes
builder, views     the graph so far, and arrays as arrangements of its tensors
"""
