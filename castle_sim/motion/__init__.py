"""What moves the support: table signals, carries, and recorded motions."""
