"""The HTTP servers: the local runner, and the listener for Competitive Companion."""
