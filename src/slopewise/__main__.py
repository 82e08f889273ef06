"""``python -m slopewise``."""

from slopewise.cli.main import main

if __name__ == "__main__":
    main()
