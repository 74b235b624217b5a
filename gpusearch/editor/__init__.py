"""The local web page. `static/` draws and listens; every rule that it shows comes from here."""
