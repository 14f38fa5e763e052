"""Panels and toolbars: described as plain data, and painted with Pillow."""
