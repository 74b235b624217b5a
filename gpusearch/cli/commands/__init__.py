"""One file for each command. It defines `command`, and imports what is heavy inside it."""
