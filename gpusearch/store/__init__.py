"""The HDF5 run file. `docs/run-files.md` gives its layout and the reasons for it."""
