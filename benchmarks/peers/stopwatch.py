"""The CPU time inside a peer's own step, apart from our Python around it."""

from time import process_time


class Stopwatch:
    def __init__(self):
        self.seconds = 0.0

    def timing(self, function):
        def timed(*arguments):
            started = process_time()
            function(*arguments)
            self.seconds += process_time() - started

        return timed
