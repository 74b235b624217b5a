"""Pictures of a position: as text, SVG and PNG."""
