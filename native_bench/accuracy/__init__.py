"""Accuracy of the local checks on outside data: `make accuracy DATA=DIR`. docs/accuracy.md has the method."""
