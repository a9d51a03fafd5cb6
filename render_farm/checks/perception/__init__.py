"""What a moment of a scene looks like, in numbers: measured on pixels where it can be, and else read from the model."""
