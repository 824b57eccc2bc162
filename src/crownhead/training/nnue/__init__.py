"""NNUE training. `generations.py` has the main loop."""
