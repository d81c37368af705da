"""What any part may use: array types, files, threads, progress and checks of options."""
