"""How many perfect games there are, exactly or by estimate, and fair samples of them."""
