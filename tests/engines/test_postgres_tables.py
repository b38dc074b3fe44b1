"""Grants, views, partitions, standbys and poolers: PostgreSQL as it is run in earnest."""

import pytest
from engines import servers
from engines.backends import After, new_name, orders, wait_for
from engines.conftest import require

import roughsql

ORDERS = orders(200)


@pytest.fixture(scope="module")
def tree():
    return roughsql.fit(ORDERS, columns="gift")


@pytest.fixture
def table(postgres):
    return postgres.load(ORDERS)


@pytest.fixture
def family(postgres, table):
    """A schema with a table in two levels of partitions, an inherited table, and views of both."""
    s = new_name("family")
    postgres.run(
        f"""CREATE SCHEMA {s}; SET search_path = {s}, public;
        CREATE TABLE whole (LIKE {table}) PARTITION BY RANGE (order_id);
        CREATE TABLE early PARTITION OF whole FOR VALUES FROM (0) TO (100)
            PARTITION BY RANGE (order_id);
        CREATE TABLE earliest PARTITION OF early DEFAULT;
        CREATE TABLE late PARTITION OF whole DEFAULT;
        CREATE TABLE parent (LIKE {table}); CREATE TABLE heir () INHERITS (parent);
        INSERT INTO whole TABLE {table}; INSERT INTO heir TABLE {table};
        CREATE VIEW recent AS SELECT * FROM whole WHERE order_id >= 100;
        CREATE VIEW outermost AS TABLE recent;
        CREATE FUNCTION inner_rows() RETURNS SETOF {table} LANGUAGE plpgsql
            AS 'BEGIN RETURN QUERY TABLE {s}.late; END';
        CREATE FUNCTION outer_rows() RETURNS SETOF {table} LANGUAGE sql
            AS 'SELECT {s}.inner_rows()';
        CREATE VIEW computed AS SELECT * FROM outer_rows();"""
    )
    return s


@pytest.mark.parametrize(
    ("source", "target"),
    [
        *[("earliest", "early"), ("earliest", "whole"), ("whole", "earliest"), ("heir", "parent")],
        *[("parent", "heir"), ("outermost", "recent"), ("outermost", "earliest")],
        ("computed", "late"),
    ],
)
def test_nothing_that_holds_a_sources_rows_is_replaced(postgres, tree, family, source, target):
    before = postgres.run(f"TABLE {family}.{target}")
    for reading in ({"table": f"{family}.{source}"}, {"query": f"select * from {family}.{source}"}):
        with pytest.raises(roughsql.InputError, match="source of this run"):
            options = {"output_table": f"{family}.{target}", "replace": True}
            roughsql.predict(tree, postgres.address, **reading, **options)
    assert postgres.run(f"TABLE {family}.{target}") == before


def guarded(postgres, table):
    """Puts a grant and a view on a table. Returns a function that reads the view."""
    role, view = new_name("role"), new_name("view")
    postgres.run(f"CREATE ROLE {role}; GRANT INSERT ON {table} TO {role}")
    postgres.run(f"CREATE VIEW {view} AS TABLE {table}")
    may = f"has_table_privilege('{role}', '{table}', 'INSERT')"
    return lambda: postgres.run(f"SELECT COUNT(*), {may} FROM {view}")[0]


def test_replacing_a_model_keeps_its_grants_and_views(postgres, tree):
    name, new = new_name("model"), roughsql.fit(ORDERS, exclude="order_id", max_rules=2)
    tree.save(postgres.address, name)
    read = guarded(postgres, f"{name}_rules")
    new.save(postgres.address, name, replace=True)
    assert read() == (len(new.rules()), True)
    assert len(new.rules()) != len(tree.rules())


def test_replacing_a_scored_table_keeps_its_grants_and_views(postgres, tree, table):
    scored, address = new_name("scored"), postgres.address
    roughsql.predict(tree, address, table=table, output_table=scored)
    read, again = guarded(postgres, scored), {"output_table": scored, "replace": True}
    roughsql.predict(tree, address, query=f"SELECT * FROM {table} WHERE order_id < 7", **again)
    assert read() == (7, True)
    with pytest.raises(roughsql.InputError, match=r"view \w+ depends on table"):
        roughsql.predict(tree, address, query=f'SELECT "gift" FROM {table}', **again)
    assert read() == (7, True)


def test_a_role_may_read_only_some_columns(postgres, table):
    columns = ["gift", "price", "outcome"]
    granted = ", ".join(f'"{name}"' for name in columns)
    postgres.run(f"REVOKE SELECT ON {table} FROM reader")
    postgres.run(f"GRANT SELECT ({granted}) ON {table} TO reader")
    with pytest.warns(UserWarning, match="may not read order_id"):
        found = roughsql.reduce(postgres.reader, table=table)
    assert found.steps == roughsql.reduce(ORDERS.select(columns)).steps


def test_a_conflict_on_a_standby_is_named(postgres, table):
    def lock_on_the_primary():
        postgres.run(f"ALTER TABLE {table} ADD COLUMN more INT")
        with postgres.connect(standby, autocommit=True) as other:
            wait_for(lambda: len(other.execute(f"TABLE {table}").description) > ORDERS.num_columns)

    settings = {"max_standby_streaming_delay": 0, "fsync": "off"}
    with servers.postgres_server(postgres.address, **settings) as standby:
        assert roughsql.reduce(standby, table=table).steps == roughsql.reduce(ORDERS).steps
        with pytest.raises(roughsql.EngineError, match=r"is a standby.*hot_standby_feedback"):
            roughsql.reduce(standby, table=table, progress=After("", lock_on_the_primary))


def test_a_pooler_serves_in_transaction_mode_and_is_named_in_statement_mode(postgres, table):
    require(servers.has_pgbouncer(), "PgBouncer")
    with servers.pgbouncer(postgres.address, "transaction") as pool:
        assert roughsql.reduce(pool, table=table).steps == roughsql.reduce(ORDERS).steps
    with (
        servers.pgbouncer(postgres.address, "statement") as pool,
        pytest.raises(roughsql.InputError, match="pooler in statement mode"),
    ):
        roughsql.reduce(pool, table=table)
