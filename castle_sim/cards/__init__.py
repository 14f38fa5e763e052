"""Card stock, and the one shape of each card that feeds its mesh, the engines and the statics."""
