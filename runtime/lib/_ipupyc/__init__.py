"""The private parts of the VM and the library, under a name that no user's module can hide."""
