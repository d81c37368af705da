"""Signal models beside peers, from raw samples to the answer."""
