"""Tables: `sniffing` finds the rows, `labels` and `choose` the columns, `table` reads."""
