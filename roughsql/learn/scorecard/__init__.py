"""Learns a scorecard by boosting, as in Freund and Mason's alternating decision tree."""
