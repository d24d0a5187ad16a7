"""The judge, Repair and Refine with a real model."""
