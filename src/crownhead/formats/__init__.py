"""Interchange formats: PDN, the Hub protocol and diagram images."""
