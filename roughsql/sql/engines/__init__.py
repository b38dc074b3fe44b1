"""Where statements run. The planner knows only `Engine`."""
