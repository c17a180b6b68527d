"""The module `_plain_json`: quick ways through the usual document, for the library's `json`.

Neither way runs Python or reports a mistake. On meeting anything unusual it gives None, and the
library does the work again by itself.
"""

from ...image.natives import BuiltinModule

json = BuiltinModule("_plain_json")
