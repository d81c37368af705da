"""Recordings of raw samples, as people have them, cut into labelled windows."""
