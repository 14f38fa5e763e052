"""Plots and exports."""
