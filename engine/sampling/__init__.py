"""The ways to rebalance. Each returns a plan, never a table."""
