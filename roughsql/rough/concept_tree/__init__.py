"""The paper's rough concept tree, which `fit --full` grows: one column a level, never pruned."""
