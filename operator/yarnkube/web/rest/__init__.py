"""The ResourceManager's REST API. Names and types are those of Hadoop 3.5.0's replies."""
