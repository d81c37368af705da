"""Two classes: a negative and a positive one."""
