"""What Python sees of lists, tuples, dicts, sets, ranges and slices, and their iterators."""
