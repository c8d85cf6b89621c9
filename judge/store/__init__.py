"""What is kept on disk: the cache, files by content, reusable results, the history."""
