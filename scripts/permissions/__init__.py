"""What each role of `prod` may do. The least-privilege tests and docs/permissions.md both come from here."""
