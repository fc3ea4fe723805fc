"""Shows where each kernel's LDS goes: as text, as JSON and as an HTML page. See docs/reports.md."""
