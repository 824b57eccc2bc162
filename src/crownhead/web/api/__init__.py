"""Version 1 of the web API. Each request contains its position, and only the collection stores games."""
