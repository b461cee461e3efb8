"""Parsing of text files, tables, workbooks and numbers."""
