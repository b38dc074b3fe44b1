"""Cloud warehouses, as far as they can be run on one machine. None of these is the service."""

import json
import re
from contextlib import closing
from typing import ClassVar

import pyarrow as pa
from engines.backends import Backend, Portable
from engines.servers import HOST


def as_text(cell):
    return json.dumps(cell) if isinstance(cell, float) else str(cell)


class Cloud(Portable):
    def storable(self, table):
        """Every float is a double."""
        fields = (f.with_type(pa.float64()) if f.type == pa.float32() else f for f in table.schema)
        return table.cast(pa.schema(fields))


class BigQuery(Cloud):
    """Google's client, DB-API driver and SQLAlchemy dialect, in front of ZetaSQL."""

    dialect = "bigquery"
    types: ClassVar = {
        "VARCHAR": "STRING",
        "BIGINT": "INT64",
        "INTEGER": "INT64",
        "DOUBLE": "FLOAT64",
        "TIMESTAMP": "DATETIME",
        "TIMESTAMP WITH TIME ZONE": "TIMESTAMP",
    }

    def __init__(self):
        import sqlalchemy
        from engines.bigquery_api import DATASET, PROJECT, Service

        self.service = Service()
        self.address = self.reader = sqlalchemy.create_engine(
            f"bigquery://{PROJECT}/{DATASET}?user_supplied_client=True",
            connect_args={"client": self.client(DATASET), "prefer_bqstorage_client": False},
        )

    def client(self, dataset):
        """It has no credentials, and its session reaches nothing but the service."""
        import requests
        from engines.bigquery_api import PROJECT
        from google.auth.credentials import AnonymousCredentials
        from google.cloud import bigquery

        session = requests.Session()
        session.trust_env, session.is_mtls = False, False
        for scheme in ("http://", "https://"):
            session.mount(scheme, self.service)
        config = bigquery.QueryJobConfig(default_dataset=dataset and f"{PROJECT}.{dataset}")
        return bigquery.Client(
            PROJECT,
            AnonymousCredentials(),
            _http=session,
            default_query_job_config=config,
            client_options={"api_endpoint": f"http://{HOST}"},
        )

    def connect(self, dataset="shop"):
        from google.cloud.bigquery import dbapi

        return dbapi.connect(self.client(dataset), prefer_bqstorage_client=False)

    def select(self, sql):
        return [dict(row) for row in self.client("shop").query_and_wait(sql)]

    def run(self, sql):
        return [row.values() for row in self.client("shop").query_and_wait(sql)]

    def quoted(self, name):
        return f"`{name}`"

    def fill(self, name, columns, types, rows):
        def literal(cell):
            return "NULL" if cell is None else json.dumps(as_text(cell), ensure_ascii=False)

        casts = [
            f"CAST(r[OFFSET({place})] AS {type_.partition('(')[0]}) AS {column}"
            for place, (column, type_) in enumerate(zip(columns, types, strict=True))
        ]
        listed = ",".join(f"STRUCT([{','.join(map(literal, row))}])" for row in rows)
        source = f"UNNEST(ARRAY<STRUCT<r ARRAY<STRING>>>[{listed}])"
        self.service.run(f"CREATE TABLE {name} AS SELECT {', '.join(casts)} FROM {source}", "shop")

    def catalog(self):
        return sorted((d, name) for d, tables in self.service.datasets.items() for name in tables)


class Snowflake(Cloud):
    """Snowflake's connector and SQLAlchemy dialect, in front of fakesnow."""

    dialect = "snowflake"
    types: ClassVar = {"TIMESTAMP": "TIMESTAMP_NTZ", "TIMESTAMP WITH TIME ZONE": "TIMESTAMP_TZ"}

    def __init__(self, port):
        import sqlalchemy

        self.server = {"account": "test", "host": HOST, "port": port, "protocol": "http"}
        self.server["enable_server_session_keep_alive_auto_detection"] = False
        self.server["session_parameters"] = {"CLIENT_TELEMETRY_ENABLED": False}
        self.address = self.reader = sqlalchemy.create_engine(
            f"snowflake://owner:none@{HOST}:{port}/shop/public", connect_args=self.server
        )

    def connect(self):
        from snowflake.connector import connect

        login = {"user": "owner", "password": "none", "database": "shop", "schema": "public"}
        return connect(**login, **self.server)

    def described(self, sql):
        """The names of a result's columns, and its rows."""
        with closing(self.connect()) as connection:
            cursor = connection.cursor().execute(sql)
            return [column.name for column in cursor.description], cursor.fetchall()

    def run(self, sql):
        return self.described(f"{sql}\n/* any case */")[1]

    def select(self, sql):
        names, rows = self.described(f"{sql}\n/* any case */")
        names = [name.lower() if name.isupper() else name for name in names]
        return [dict(zip(names, row, strict=True)) for row in rows]

    def insert(self, name, rows, types):
        def literal(cell):
            text = as_text(cell).replace("\\", "\\\\").replace("'", "''")
            return "NULL" if cell is None else f"'{text}'"

        listed = ",".join(f"({','.join(map(literal, row))})" for row in rows)
        self.run(f"INSERT INTO {name} VALUES {listed}")

    def catalog(self):
        return sorted(
            (schema, name.lower()) for _, name, _, _, schema, *_ in self.run("SHOW TABLES")
        )


class Databricks(Backend):
    """A DB-API connection to Spark, which describes and converts cells as Databricks' driver does.

    The driver itself needs Databricks' own version of the Thrift protocol.
    """

    dialect = "databricks"
    TYPES: ClassVar = {"timestamp_ntz": "timestamp", "void": "null"}

    def __init__(self, session):
        self.session, self.received = session, []

    def connect(self):
        return self

    def cursor(self):
        return self

    def execute(self, sql):
        self.received.append(sql)
        frame = self.session.sql(sql)
        names = [re.match(r"\w+", field.dataType.simpleString())[0] for field in frame.schema]
        types = [self.TYPES.get(name, name) for name in names]
        self.description = [(*pair, *[None] * 5) for pair in zip(frame.columns, types, strict=True)]
        columns = frame.toArrow().columns if names else ()
        self._rows = list(zip(*(column.to_pylist() for column in columns), strict=True))

    def fetchall(self):
        return self._rows

    def commit(self):
        """Each statement is committed as it ends."""

    def close(self):
        """The session belongs to its fixture."""
