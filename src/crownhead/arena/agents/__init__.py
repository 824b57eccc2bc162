"""Agents: users' Python files that choose moves, each in its own process.

`player` is the parent's side of the JSON-lines protocol, and `host` is the child's. `process` is the
transport. `fork_server` starts the child on POSIX systems, and `windows` starts it on Windows.
"""
