"""Why a metric differs between two periods or groups."""
