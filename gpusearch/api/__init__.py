"""The public interface: thin wrappers that keep the inner records out of the promise."""
