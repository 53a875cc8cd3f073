"""What lessons import to show things: toy data, training loops, plots and explorers."""
