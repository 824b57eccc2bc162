"""Exports of the engine that need no Python: a site, an npm package, a C library and CheckerBoard."""
