"""Editing a castle: its document, the placing tools, and the study of each draft."""
