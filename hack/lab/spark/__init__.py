"""Real Spark, from PyPI, with Java from conda-forge: `spark-submit` for this machine, and an image for kind."""
