"""How good an anti-money-laundering detector is, and how far to trust the figure."""
