"""The service behind gRPC: the local socket, the network, and the data folder's lock."""
