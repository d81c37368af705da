"""What commands show. Each result becomes one list of blocks, which goes to a terminal or to HTML."""
