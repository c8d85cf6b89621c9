"""From a declared problem to one that is ready to judge. Start at `prepare` and `prepared`."""
