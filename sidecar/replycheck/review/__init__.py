"""A reply from its first bubble to its verdict: CheckBubble, Validate and Review, without gRPC."""
