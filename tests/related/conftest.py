import pytest
from related.by_hand import LINKS, frames, shop

import roughsql


@pytest.fixture(scope="session")
def shop_rows():
    return shop(300)


@pytest.fixture(scope="session")
def card(shop_rows):
    base, others = frames(shop_rows)
    options = {"related": LINKS, "as_of": "snapshot", "tables": others}
    return roughsql.fit(base, model="scorecard", **options)
