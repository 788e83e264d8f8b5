"""kind on a machine that has neither a Docker engine nor an image registry, only package registries.

`recipes/` make an engine and the images out of Debian's and conda-forge's packages, `node/` is what our node
image adds to those, and `engine` runs the engine in namespaces of its own. Nothing is installed on the machine.
"""
