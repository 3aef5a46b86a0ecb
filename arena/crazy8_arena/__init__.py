"""The arena: referee, tournaments, ratings, server and command line. Its modules are private."""
