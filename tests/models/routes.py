"""Every way to score a row gives the answer that `by_hand` does."""

from fractions import Fraction

from models import by_hand

import roughsql


def check_every_route(fitted, rows, store, table, name, select):
    """`table` holds `rows` in `store`. `select(sql)` gives a query's rows there, as dicts."""
    model, plain = fitted.model, rows.to_pylist()
    label = model.labels[len(model.rules) % 2] if model.labels and len(model.rules) % 3 else None
    ask = {"label": label, "reasons": 3 if model.kind == "scorecard" else 0}
    fitted.save(store, name)
    loaded = roughsql.load(store, name)

    def stored(part):
        return select(f"SELECT * FROM {name}_{part}")

    predicted = loaded.predict(store, table=table, **ask)
    exported = select(loaded.export(table=table, **ask))
    assert list(exported[0]) == predicted.column_names
    for described in (by_hand.from_model(model), by_hand.from_tables(stored)):
        expected = [by_hand.score(described, model.labels, row, label) for row in plain]
        for scored in (predicted.to_pylist(), exported):
            by_hand.check(sorted(scored, key=lambda row: row["k"]), expected)

    rules = stored("rules")
    flags = [
        f"CASE WHEN {x['conditions_sql']} THEN 1 ELSE 0 END AS m{n}" for n, x in enumerate(rules)
    ]
    for row in select(f"SELECT k, {', '.join(flags)} FROM {table}"):
        met, wanted = [x for n, x in enumerate(rules) if row[f"m{n}"]], expected[row["k"]]
        if model.kind == "tree":
            assert [x["rule_id"] for x in met] == [wanted["rule_id"]] * bool(wanted["rule_id"])
        else:
            assert {x["rule_id"] for x in met} == wanted["met"]
            for scored_label, score in wanted["scores"].items():
                total = Fraction(sum(x["points"] for x in met if x["label"] == scored_label))
                assert total == score or wanted["status"] == "fallback"

    guarded = [x for x in stored("columns") if x["unseen_sql"]]
    assert {x["column_name"] for x in guarded} == set(model.unseen)
    for x in guarded:
        found = {row["k"] for row in select(f"SELECT k FROM {table} WHERE {x['unseen_sql']}")}
        column = x["column_name"]
        assert found == {row["k"] for row in plain if by_hand.is_unseen(described, column, row)}
    return expected, ask
