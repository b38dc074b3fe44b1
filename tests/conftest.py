import os

from hypothesis import HealthCheck, Phase, settings

# Reports wrap at the terminal's width, and parallel workers inherit one.
os.environ.pop("COLUMNS", None)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    phases=[Phase.explicit, Phase.generate],  # each example runs SQL, so shrinking takes minutes
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
