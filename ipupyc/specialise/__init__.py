"""Cuts the VM down to what one program can make it do. docs/small-cores.md explains how.

`gathering` and `shaking` prepare the program's modules, `linked` renumbers their bytecode, and
`lowering` lowers the VM as it is needed. `evaluation` runs that IR on the sets of `atoms`, over the
memory of `regions` and `frames`, with the models of `analysis`. `pruning` writes what was reached.
"""

from .interpreter import Obstacle, specialise

__all__ = ["Obstacle", "specialise"]
