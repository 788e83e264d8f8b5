"""The three resources and the settings, as users write them. The CRDs are generated from these models."""
