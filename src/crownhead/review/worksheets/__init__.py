"""Printable worksheets of problems, with the answers on separate pages."""
