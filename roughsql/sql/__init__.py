"""SQL as sqlglot trees, the engines that run it, and the scratch of a run."""
