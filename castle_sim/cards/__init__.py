"""Card stock, and the one shape of each card that feeds its mesh, the engines and the statics.

To add a kind of card, give its size in `stock.STANDARD_SIZES` and its picture in `art`.
"""
