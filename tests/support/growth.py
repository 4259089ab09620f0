"""For tests that work grows with its input, and not with its square."""

import gc
import time


def processor_seconds(work):
    """The least of three tries, and without garbage collection, which depends on the tests that came before."""
    times = []
    gc.disable()
    try:
        for _ in range(3):
            started = time.thread_time()
            work()
            times.append(time.thread_time() - started)
    finally:
        gc.enable()
    return min(times)
