"""The `local` environment: an AWS emulator, and stand-ins for what it lacks."""
