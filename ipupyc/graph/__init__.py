"""Tensors, vertices and programs, and the plan that places them in tile memory."""
