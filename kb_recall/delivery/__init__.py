"""What a model is shown: selection, budget, rendering, and what it has already seen."""
