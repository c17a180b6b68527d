"""Disk images on the host. Only a run that has a disk imports this."""
