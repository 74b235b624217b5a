from gpusearch.cli import main

main()
