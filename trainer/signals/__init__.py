"""The front end: from raw samples to a scorer's inputs. It is defined in integers, and so adds nothing to E."""
