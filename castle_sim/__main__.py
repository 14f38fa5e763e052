"""`python -m castle_sim` is the same as `castle-sim`."""

from castle_sim.cli import main

if __name__ == "__main__":
    main(prog_name="castle-sim")
