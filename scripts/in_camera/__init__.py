"""The parts of scripts/versus-in-camera."""
