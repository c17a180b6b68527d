"""What an image that is specialised for one program has in place of parts of the VM.

docs/small-cores.md explains. Nothing here is in the hosted runtime.
"""
