"""Packages from Codeforces Polygon, which have a problem.xml."""
