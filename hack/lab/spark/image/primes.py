"""Counts the primes below its argument, by trial division, which keeps every executor busy."""

import os
import sys
from math import isqrt

from pyspark import SparkContext

SLICES = 20


def is_prime(number: int) -> bool:
    return all(number % divisor for divisor in range(2, isqrt(number) + 1))


with SparkContext() as spark:
    primes = spark.range(2, int(sys.argv[1]), numSlices=SLICES).filter(is_prime)
    by_executor = primes.map(lambda _: os.environ["SPARK_EXECUTOR_ID"]).countByValue()
    print(f"{sum(by_executor.values())} primes, found by {len(by_executor)} executors")
