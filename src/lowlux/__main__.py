"""`python -m lowlux`."""

from lowlux.cli.app import main

main()
