"""The release number, which headers and model files name."""

VERSION = "0.1.0"
