"""Making a failing input small, by the choices that made it or by its text."""
