"""The NNUE (efficiently updatable neural network) evaluation. `architecture.py` describes the model."""
