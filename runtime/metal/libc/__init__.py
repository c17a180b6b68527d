"""What the VM and LLVM expect of a C library, under its names. The linker takes what is used."""
