"""The browser board: a static page and its web API. The routes are public, and these modules are not."""
