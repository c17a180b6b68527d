"""What the tiles run: two vertices, and the module that they import."""
