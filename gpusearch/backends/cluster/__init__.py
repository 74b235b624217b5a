"""Workers on other machines, through Dask. `client` runs here and `station` runs there."""
