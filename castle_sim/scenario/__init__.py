"""Scenario files: their schema, the presets, and YAML in and out."""
