"""The forces of the air on thin plates, for both engines. docs/air.md gives the model."""
