"""The live site: routes, sessions and the server."""
