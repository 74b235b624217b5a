"""Numbers from games: for each one, and over many with intervals. docs/measures.md defines them."""
