"""What the window can be used for. To add a use, subclass `base.Mode` and give it to the `Viewer`."""
