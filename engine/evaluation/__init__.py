"""Whether rebalancing helped: splits, models, metrics, thresholds and comparisons."""
