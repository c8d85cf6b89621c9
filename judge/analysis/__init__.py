"""Looking for faults: stress tests, shrinking what they find, and audits of problems."""
