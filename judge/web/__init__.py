"""What speaks HTTP: the local runner, and the listener for Competitive Companion."""
