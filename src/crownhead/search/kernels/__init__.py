"""The compiled search. Start with `negamax`, which calls most of the other modules.

A host (`Engine`, self-play or an export) enters through `api`, or through `skill` for a weak level. The hosts
also share `stop_rule` and `move_selection`, which `Engine` runs uncompiled.
"""
