"""The entry point of `python -m crownhead`, which is equivalent to the `crownhead` command."""

from crownhead.cli import main

if __name__ == "__main__":
    main()
