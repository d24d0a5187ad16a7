"""The generated protobuf and gRPC modules. `make proto` writes them."""
