"""Workers on other machines, through Dask. `client` runs here and `remote` runs there."""
