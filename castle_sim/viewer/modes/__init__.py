"""What the window can be used for: Build, Test (`live`) and Replay. A game is `playing.mode`.

To add a mode, subclass `base.Mode` and list it in `app.menu.modes_for`.
"""
