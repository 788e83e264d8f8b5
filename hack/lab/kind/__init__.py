"""The `kind` provider: real kubelets and real containers, with yarnkube installed by Helm."""
