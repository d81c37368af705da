"""What `generate` writes: a header alone, or a library, the link or a PlatformIO project around it."""
