"""The built-in types, a module or a few for each."""
