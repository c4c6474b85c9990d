"""`python -m soda_trainer`."""

from soda_trainer.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
