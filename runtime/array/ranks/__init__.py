"""An array whose tiles are shared among the ranks of an MPI job."""
