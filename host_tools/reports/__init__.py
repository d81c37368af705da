"""What commands show. Each result becomes one list of blocks, which goes to a terminal or to HTML.

Start at `blocks.py`. `terminal.py` and `html_page.py` render them, each `COMMAND_report.py` makes one command's,
and `tasks/` has the parts that depend on the task.
"""
