"""Building an opening book by drop-out expansion."""
