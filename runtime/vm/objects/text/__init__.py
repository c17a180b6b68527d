"""What Python sees of str, bytes and bytearray. What all three have is written once."""
