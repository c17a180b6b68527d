"""The Python virtual machine, written in the systems subset. docs/vm.md is the guide."""
