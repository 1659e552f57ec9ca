"""What a person or a model asks to see. Nothing here writes."""
