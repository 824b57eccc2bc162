"""Parameter tuning: heuristic weights (`rounds.py`) and search parameters (`search_parameters.py`)."""
