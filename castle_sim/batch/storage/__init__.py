"""A batch's folder: what the batch is, and the rows of its trials."""
