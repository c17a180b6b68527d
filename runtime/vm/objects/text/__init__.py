"""What Python sees of str, bytes and bytearray. The methods that all three have are written once."""
