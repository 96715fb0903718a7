"""Plumbing that knows nothing of faces or names: files, tables, archives, spans and devices."""
