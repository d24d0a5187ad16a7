"""A real sidecar under mixed traffic and faults, with every answer checked. docs/soak.md has the method."""
