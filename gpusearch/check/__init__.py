"""The verifiers. They share no code with the engines."""
