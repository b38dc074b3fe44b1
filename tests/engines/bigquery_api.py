"""ZetaSQL, Google's analyzer and reference evaluator, behind the one call that the driver makes.

Google's own client sends `jobs.query` to a `Service`, which answers in this process. ZetaSQL judges
and runs every query. It keeps no tables, so the few statements that change them are read here, and
INFORMATION_SCHEMA, the limits and the errors follow BigQuery's documents.
"""

import ctypes
import datetime as dt
import json
import re
from decimal import Context, Decimal
from typing import NamedTuple

import requests
from zetasql.core.exceptions import ServerError
from zetasql.core.wasm_client import WasmClient
from zetasql.wasi import get_wasm_path
from zetasql.wasi._pb2.zetasql.local_service import local_service_pb2 as calls
from zetasql.wasi._pb2.zetasql.proto.options_pb2 import LanguageOptionsProto
from zetasql.wasi._pb2.zetasql.public import options_pb2, type_pb2, value_pb2

PROJECT, DATASET = "test-project", "shop"
MOST_BYTES, MOST_VIEW_BYTES = 1024 * 1024, 256 * 1024
FEATURES = """
    ADDITIONAL_STRING_FUNCTIONS ALLOW_DASHES_IN_TABLE_NAME ANALYTIC_FUNCTIONS ANNOTATION_FRAMEWORK
    BIGNUMERIC_TYPE CIVIL_TIME COLLATION_SUPPORT DATE_TIME_CONSTRUCTORS DECIMAL_ALIAS
    EXTENDED_DATE_TIME_SIGNATURES IS_DISTINCT JSON_TYPE NULLS_FIRST_LAST_IN_ORDER_BY NUMERIC_TYPE
    SAFE_FUNCTION_CALL SELECT_STAR_EXCEPT_REPLACE TYPEOF_FUNCTION WITH_ON_SUBQUERY
"""
"""Only what BigQuery has too. ZetaSQL offers much more."""
LEGACY_NAMES = {"INT64": "INTEGER", "DOUBLE": "FLOAT", "BOOL": "BOOLEAN", "STRUCT": "RECORD"}
SCALES = {"numeric_value": 9, "bignumeric_value": 38}
EPOCH, WIDE = dt.datetime(1970, 1, 1), Context(prec=100)
NAME = r"((?:`[^`]+`|\w+)(?:\.(?:`[^`]+`|\w+))*)"


class RefusalError(Exception):
    def __init__(self, message, status=400, reason="invalidQuery"):
        super().__init__(message)
        self.status, self.reason = status, reason


class Table(NamedTuple):
    columns: list
    content: calls.TableContent
    view: str = ""
    required: tuple = ()
    """The columns whose mode is REQUIRED."""


class Evaluator(WasmClient):
    """The package copies requests and answers a byte at a time."""

    def write_bytes(self, ptr, data):
        ctypes.memmove(self._address(ptr), data, len(data))

    def read_bytes(self, ptr, size):
        return ctypes.string_at(self._address(ptr), size)

    def _address(self, ptr):
        return ctypes.addressof(self.memory.data_ptr().contents) + ptr


class Service(requests.adapters.BaseAdapter):
    def __init__(self):
        self.datasets, self.received = {DATASET: {}}, []
        self.billed = []
        """The tables that each query read. Only LIMIT 0 is free."""
        self.hidden = set()
        """The datasets whose tables the caller may not list."""
        self._evaluator = Evaluator(get_wasm_path())
        self._language = LanguageOptionsProto(
            product_mode=options_pb2.PRODUCT_EXTERNAL,
            enabled_language_features=[f"FEATURE_{name}" for name in FEATURES.split()],
            reserved_keywords=["QUALIFY"],
        )

    def send(self, request, **_):
        assert request.path_url.startswith(f"/bigquery/v2/projects/{PROJECT}/queries")
        asked, response = json.loads(request.body), requests.Response()
        self.received.append(asked["query"])
        try:
            if len(asked["query"].encode()) > MOST_BYTES:
                raise RefusalError("The query is too large.")
            answer = self.run(asked["query"], (asked.get("defaultDataset") or {}).get("datasetId"))
            response.status_code, answer = 200, {"jobComplete": True, **answer}
        except RefusalError as refusal:
            cause = {"message": str(refusal), "reason": refusal.reason}
            response.status_code, answer = refusal.status, {"error": {**cause, "errors": [cause]}}
        response._content, response.request = json.dumps(answer).encode(), request
        return response

    def close(self):
        pass

    def run(self, sql, default):
        def found(pattern):
            return re.fullmatch(pattern, sql.strip(), re.DOTALL)

        if block := found("BEGIN (.*); END"):
            for statement in block[1].split("; "):
                self.run(statement, default)
        elif create := found(f"CREATE (TABLE|VIEW) {NAME} AS (.*)"):
            if create[1] == "VIEW" and len(create[3].encode()) > MOST_VIEW_BYTES:
                raise RefusalError("The view is too large.")
            table = self._query(create[3], default)._replace(view=sql * (create[1] == "VIEW"))
            self._add(*self._place(create[2], default), table)
        elif insert := found(f"INSERT INTO {NAME} (.*)"):
            tables, name = self._place(insert[1], default, exists=True)
            rows = self._query(insert[2], default)
            assert [c.type for c in rows.columns] == [c.type for c in tables[name].columns]
            tables[name].content.MergeFrom(rows.content)
        elif rename := found(f"ALTER TABLE {NAME} RENAME TO `([^`.]+)`"):
            tables, name = self._place(rename[1], default, exists=True)
            self._add(tables, rename[2], tables[name])
            del tables[name]
        elif drop := found(f"DROP TABLE IF EXISTS {NAME}"):
            tables, name = self._place(drop[1], default)
            tables.pop(name, None)
        else:
            return _answer(self._query(sql, default))
        return {}

    def _place(self, path, default, exists=False):
        *_, dataset, name = [default, *path.replace("`", "").split(".")]
        tables = self._dataset(dataset, name)
        if exists and name not in tables:
            raise RefusalError(f"Not found: Table {PROJECT}:{dataset}.{name}", 404, "notFound")
        return tables, name

    def _dataset(self, dataset, name):
        if dataset is None:
            raise RefusalError(f'Table "{name}" must be qualified with a dataset.')
        if dataset not in self.datasets:
            raise RefusalError(f"Not found: Dataset {PROJECT}:{dataset}", 404, "notFound")
        return self.datasets[dataset]

    def _add(self, tables, name, table):
        if name in tables:
            raise RefusalError(f"Already Exists: Table {name}", 409, "duplicate")
        tables[name] = table

    def _call(self, method, request, response):
        try:
            return self._evaluator.call_grpc_func(
                f"ZetaSqlLocalService_{method}", request, response
            )
        except ServerError as error:
            raise RefusalError(error.message) from None

    def _query(self, sql, default):
        """The evaluator takes rows only for tables with no schema, so each is given one name."""
        request = calls.EvaluateQueryRequest(sql=sql)
        request.options.language_options.CopyFrom(self._language)
        request.options.default_timezone = "UTC"
        catalog = request.simple_catalog
        catalog.builtin_function_options.language_options.CopyFrom(self._language)
        catalog.named_type.add(name="INT").type.type_kind = type_pb2.TYPE_INT64  # BigQuery's alias
        asked = calls.ExtractTableNamesFromNextStatementRequest(options=self._language)
        asked.parse_resume_location.input = sql
        named = self._call(
            "ExtractTableNamesFromNextStatement",
            asked,
            calls.ExtractTableNamesFromNextStatementResponse,
        )
        required = ()
        for parts in (table.table_name_segment for table in named.table_name):
            whole = ".".join(parts)
            if len(parts) > 1:
                written = r"(?<![\w.`])" + r"\.".join(f"`?{re.escape(part)}`?" for part in parts)
                request.sql = re.sub(written + r"(?!\w)", f"`{whole}`", request.sql)
            if whole.endswith("INFORMATION_SCHEMA.TABLES"):
                table = self._listing([default, *parts][-3])
            else:
                tables, name = self._place(whole, default, exists=True)
                table = tables[name]
                self.billed += [name] * (not sql.endswith("LIMIT 0"))
                required += table.required * sql.startswith("SELECT * ")
            catalog.table.add(name=whole, column=table.columns)
            request.table_content[whole].CopyFrom(table.content)
        done = self._call("EvaluateQuery", request, calls.EvaluateQueryResponse)
        return Table(list(done.prepared.columns), done.content, required=required)

    def _listing(self, dataset):
        tables = self._dataset(dataset, "INFORMATION_SCHEMA.TABLES")
        if dataset in self.hidden:
            raise RefusalError(f"Access Denied: Dataset {PROJECT}:{dataset}", 403, "accessDenied")
        names = ("table_catalog", "table_schema", "table_name", "table_type", "ddl")
        nothing = f"SELECT {', '.join(f'{name!r} AS {name}' for name in names)} LIMIT 0"
        listing = self._query(nothing, None)
        for name, table in tables.items():
            cells = (PROJECT, dataset, name, "VIEW" if table.view else "BASE TABLE", table.view)
            row = [value_pb2.ValueProto(string_value=cell) for cell in cells]
            listing.content.table_data.row.add(cell=row)
        return listing


def _answer(table):
    rows = [_cells(row.cell) for row in table.content.table_data.row]
    fields = [_field(c.name or f"f{place}_", c.type) for place, c in enumerate(table.columns)]
    fields = [f | {"mode": "REQUIRED"} if f["name"] in table.required else f for f in fields]
    return {"schema": {"fields": fields}, "rows": rows, "totalRows": str(len(rows))}


def _field(name, type_):
    kind = type_pb2.TypeKind.Name(type_.type_kind).removeprefix("TYPE_")
    if kind == "ARRAY":
        return _field(name, type_.array_type.element_type) | {"mode": "REPEATED"}
    inner = [_field(field.field_name, field.field_type) for field in type_.struct_type.field]
    return {"name": name, "type": LEGACY_NAMES.get(kind, kind), "mode": "NULLABLE", "fields": inner}


def _cells(values):
    return {"f": [{"v": _cell(value)} for value in values]}


def _cell(value):
    """A value as the service writes it in JSON."""
    if (kind := value.WhichOneof("value")) is None:
        return None
    held = getattr(value, kind)
    match kind:
        case "array_value":
            return _cells(held.element)["f"]
        case "struct_value":
            return _cells(held.field)
        case "date_value":
            return str(EPOCH.date() + dt.timedelta(held))
        case "timestamp_value":
            return str(held.seconds * 10**6 + held.nanos // 1000)
        case "datetime_value":
            parts = _bits(held.bit_field_datetime_seconds, 14, 4, 5, 5, 6, 6)
            return dt.datetime(*parts, held.nanos // 1000).isoformat()
        case "time_value":
            *parts, nanos = _bits(held, 5, 6, 6, 30)
            return dt.time(*parts, nanos // 1000).isoformat()
        case "numeric_value" | "bignumeric_value":
            digits = Decimal(int.from_bytes(held, "little", signed=True))
            return format(digits.scaleb(-SCALES[kind], WIDE).normalize(WIDE), "f")
    return held if isinstance(held, str) else json.dumps(held)


def _bits(packed, *widths):
    return [packed >> sum(widths[n + 1 :]) & (1 << width) - 1 for n, width in enumerate(widths)]
