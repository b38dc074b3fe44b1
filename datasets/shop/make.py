"""Makes this folder's tables, which are made up: `python datasets/shop/make.py`.

A customer leaves more often after a long silence, after a return, and where delivery is slow.
Those who leave also stop ordering, which is the leak that a cut-off has to keep out.
"""

import csv
import random
from datetime import date, timedelta
from pathlib import Path

SNAPSHOT = date(2025, 3, 1)
DELIVERY_DAYS = [1, 2, 2, 3, 6, 7]


def write(name, header, rows):
    with Path(__file__).with_name(f"{name}.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(), *rows])


rng, customers, orders = random.Random(0), [], []
for customer in range(1, 1501):
    region, ages = rng.randrange(6), [rng.randrange(1, 400) for _ in range(rng.randrange(9))]
    kinds = rng.choices(["web", "shop", "return"], [6, 3, 1], k=len(ages))
    risks = [min(ages, default=400) > 90, "return" in kinds, DELIVERY_DAYS[region] > 5]
    has_left = rng.random() < 0.03 + 0.4 * risks[0] + 0.2 * risks[1] + 0.15 * risks[2]
    plan = rng.choice(["basic", "plus"])
    customers.append([customer, SNAPSHOT, region + 1, plan, "yes" if has_left else "no"])
    later = [] if has_left else [(-rng.randrange(60), "web")]
    for age, kind in [*zip(ages, kinds, strict=True), *later]:
        orders.append([customer, SNAPSHOT - timedelta(age), kind, rng.randrange(5, 120)])

write("customers", "customer_id snapshot region_id plan churned", customers)
write("orders", "customer_id ordered_on kind amount", sorted(orders, key=lambda row: row[1]))
write("regions", "id delivery_days", enumerate(DELIVERY_DAYS, 1))
