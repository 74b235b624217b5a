"""What the commands print: cards, figures, advice and progress."""
