"""The ways into ldslower from a project's own build."""
