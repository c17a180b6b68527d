"""The release number, kept alone so that packaging and `--version` can read it cheaply."""

__version__ = "0.1.0"
