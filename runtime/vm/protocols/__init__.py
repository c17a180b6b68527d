"""What can be done to any value. Each operation finds a special method and calls it."""
