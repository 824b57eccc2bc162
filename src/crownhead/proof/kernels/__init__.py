"""The kernels of the proof search, which decides whether one side, the *attacker*, can force a win.

A position is *proven* if the attacker wins, and *disproven* if the defender at least draws. `dfpn` solves
positions, and `extraction` turns the solved positions into a strategy that holds on every path.
"""
