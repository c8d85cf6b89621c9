"""Writing a problem in another format, and saying what does not carry over."""
