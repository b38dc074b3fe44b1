"""Removes the branches that don't generalise."""

from roughsql.tree.grow import Bud


def prune(root: Bud) -> None:
    for bud in reversed(root.walk()):
        if all(not child.children and child.label == bud.label for child in bud.children):
            bud.children = []
