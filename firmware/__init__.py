"""Plain C, shipped as package data: the serial link, start-up code and a folder per board."""

from pathlib import Path

FOLDER = Path(__file__).parent
