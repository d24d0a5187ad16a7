"""An OpenAI-compatible endpoint in front of a model, which answers only with checked text. See docs/gateway.md."""
