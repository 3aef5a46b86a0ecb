"""The running arena: what each request does, who may make it, and the gRPC service in front."""
