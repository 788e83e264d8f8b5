"""The DaemonSet that holds YARN's containers on a node to their share of its CPUs."""
