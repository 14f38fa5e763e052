"""Results as a person reads them. Each is worded once, as a `document.Report`, which is plain data.

Words: `result` for an event, and `check`. Packages above this one word their own results in the
same way, in `batch.report`, `design.report`, `games.report` and `output.instructions.chapters`.
Pictures: `diagram` for lines and lettering, and `sketch` and `raster` for cards.
Layout, which adds no words: `terminal`, `html` for pages and notebooks, and `typesetting` and `pdf`.
"""
