"""A tile's arena: the allocator, the collector, and the bitmaps that they share."""
