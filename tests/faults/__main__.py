"""Many seeds: `make test-faults`, or `python -m tests.faults FIRST COUNT`."""

import logging
import sys
import traceback
from concurrent.futures import ProcessPoolExecutor

import click

from tests.faults import world


def failure(seed):
    logging.disable()
    try:
        world.run(seed)
    except Exception as error:
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        return f"seed {seed}: {''.join(traceback.format_exception(error, limit=-3))}"
    return None


@click.command()
@click.argument("first", type=int)
@click.argument("count", type=int)
@click.option("--processes", type=int, help="By default, one for each core.")
def main(first, count, processes):
    with ProcessPoolExecutor(processes) as pool:
        results = pool.map(failure, range(first, first + count), chunksize=10)
        with click.progressbar(results, length=count, file=sys.stderr) as progress:
            failures = list(filter(None, progress))
    click.echo("\n".join([*failures, f"{count - len(failures)} of {count} seeds passed."]))
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
