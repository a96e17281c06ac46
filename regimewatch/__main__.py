"""`python -m regimewatch`."""

from regimewatch.cli.app import main

if __name__ == "__main__":
    main()
