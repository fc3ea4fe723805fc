"""Carries out a module's plan: structs, addresses, tables, attributes and metadata."""
