"""`python -m ipupyc` is the `ipupyc` command."""

from ipupyc.cli import main

main()
