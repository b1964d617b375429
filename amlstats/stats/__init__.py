"""Tallies, metrics, resampling, intervals and power. Arrays in, arrays out."""
