"""A Griffe extension that omits from the reference each member whose docstring starts with `Internal:`."""

from typing import Any

import griffe


class HideInternalMembers(griffe.Extension):
    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        if obj.docstring and obj.docstring.value.startswith("Internal:"):
            obj.public = False
