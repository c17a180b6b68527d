"""The modules that are built into the VM."""
