"""Writing a native problem as a CMS task."""
