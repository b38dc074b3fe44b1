"""Learns a tree whose nodes choose their own columns, pruned on held-out loss."""
