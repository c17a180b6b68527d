"""The features that `from __future__ import` may name. The compiler has already acted on them.

Most of the library begins with such an import, so this costs a tile less than the host's module.
"""

nested_scopes = generators = division = absolute_import = with_statement = True
print_function = unicode_literals = generator_stop = annotations = True
