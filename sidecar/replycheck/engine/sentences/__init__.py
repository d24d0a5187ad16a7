"""The loop for a reply that streams: each sentence is released once it has passed. docs/streaming.md describes it."""
