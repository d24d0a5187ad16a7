"""Between protobuf messages and the model. Imports no gRPC."""
