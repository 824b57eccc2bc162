"""Problems: solving, checking a published solution, and the interactive quiz."""
