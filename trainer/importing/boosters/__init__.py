"""XGBoost's and LightGBM's models. Start at `member.py`.

Either library can crash the process on a damaged file. So each `*_format.py` reads and checks a model by itself,
and only then is the library given it, to be the truth of the self-check.
"""
