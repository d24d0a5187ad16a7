"""What the rules know of French, English and Russian."""
