"""What each request does and who may make it. The command and the web site are its clients."""
