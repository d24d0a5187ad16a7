"""What the rules know of each language: a folder of data for each, and the code that reads them."""
