"""Where `castle-sim` and `python -m castle_sim` start. Nothing slow is imported until Ctrl-C is handled."""

import sys


def run() -> None:
    try:
        from castle_sim.interrupts import run_interruptibly

        run_interruptibly(_command)
    except KeyboardInterrupt:
        from castle_sim.interrupts import INTERRUPTED, STOPPED

        print(STOPPED, file=sys.stderr)
        sys.exit(INTERRUPTED)


def _command() -> None:
    from castle_sim.cli import main

    main(prog_name="castle-sim")


if __name__ == "__main__":
    run()
