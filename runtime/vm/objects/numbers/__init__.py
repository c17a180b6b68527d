"""What ints, bools, floats and complex numbers do. Their storage is in `int.py` and `float.py`."""
