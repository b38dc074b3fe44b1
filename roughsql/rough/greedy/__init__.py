"""The forward methods on granules: `gain`, `entropy`, `rslrs` and `quickreduct`."""
