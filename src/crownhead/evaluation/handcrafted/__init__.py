"""The handcrafted evaluation: a weighted sum of named features."""
