"""Recordings of raw samples in, and labelled windows out."""
