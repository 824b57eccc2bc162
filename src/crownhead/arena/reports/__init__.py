"""Match results, tournament standings, and the files that report them."""
