"""Throwaway servers on loopback, for tests and benchmarks."""

import getpass
import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from unittest import mock
from urllib.parse import urlparse

HOST = "127.0.0.1"
INSTALLED = Path(os.environ.get("ROUGHSQL_TEST_SERVERS", Path.home() / ".cache/roughsql/servers"))
"""Where .ci/run puts conda-forge's builds of Trino and MySQL, and an environment with fakesnow."""
TRINO, MYSQLD = INSTALLED / "trino/opt/trino-server", INSTALLED / "mysql/bin/mysqld"
FAKESNOW = INSTALLED / "fakesnow/bin/python"


def postgres_programs():
    """The folder with the server's programs, or None. Debian keeps it off the PATH."""
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    return next((Path(path).resolve().parent for path in found if path), None)


def has_postgres():
    return bool(find_spec("psycopg") and postgres_programs())


def has_spark():
    return bool(find_spec("pyspark") and find_spec("grpc") and shutil.which("java"))


def has_pgbouncer():
    return bool(shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin"))


def has_trino():
    return bool(TRINO.exists() and find_spec("trino") and find_spec("sqlalchemy"))


def has_mysql():
    return bool(MYSQLD.exists() and find_spec("pymysql") and find_spec("sqlalchemy"))


def has_clickhouse():
    return all(map(find_spec, ("chdb", "clickhouse_connect", "sqlalchemy")))


def has_bigquery():
    return all(map(find_spec, ("zetasql", "sqlalchemy_bigquery")))


def has_snowflake():
    return FAKESNOW.exists() and all(map(find_spec, ("snowflake", "snowflake.sqlalchemy")))


def free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


@contextmanager
def serving(command, port, folder, stop=signal.SIGKILL, **options):
    """Runs a server until the block ends. The block starts once it listens."""
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, **options) as server,
    ):

        def wait_until(is_ready):
            deadline = time.monotonic() + 600
            while not is_ready():
                is_starting = server.poll() is None and time.monotonic() < deadline
                assert is_starting, (folder / "log").read_text()[-3000:]
                time.sleep(0.1)

        try:
            wait_until(lambda: _listens(port))
            yield wait_until
        finally:
            server.send_signal(stop)


def _listens(port):
    with socket.socket() as probe:
        return not probe.connect_ex((HOST, port))


@contextmanager
def _postgres_folder():
    """A folder, and the user who owns it. The servers refuse to run as root."""
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="postgres-") as name:
        if user:
            shutil.chown(name, user)
        yield Path(name), user


@contextmanager
def postgres_server(standby_of=None, **settings):
    """Yields the address of a new cluster's superuser, with its password."""
    programs, port = postgres_programs(), free_port()
    password = urlparse(standby_of).password if standby_of else secrets.token_hex(8)
    settings |= {"listen_addresses": HOST, "port": port, "unix_socket_directories": ""}
    with _postgres_folder() as (folder, user):
        (folder / "password").write_text(password)
        login = ["-U", "owner", "--pwfile=password", "--auth=scram-sha-256"]
        create = [programs / "initdb", "data", *login, "--encoding=UTF8", "--locale=C"]
        if standby_of:
            create = [programs / "pg_basebackup", "-RDdata", "-cfast", "-d", standby_of]
        where = {"cwd": folder, "user": user, "stdout": subprocess.DEVNULL}
        subprocess.run([*create, "--no-sync"], check=True, **where)
        start = [programs / "postgres", "-D", "data", *(f"--{k}={v}" for k, v in settings.items())]
        is_ready = [programs / "pg_isready", "--host", HOST, "--port", str(port)]
        with serving(start, port, folder, signal.SIGQUIT, user=user) as wait_until:
            wait_until(lambda: not subprocess.call(is_ready, **where))
            yield f"postgresql://owner:{password}@{HOST}:{port}/postgres"


@contextmanager
def pgbouncer(address, mode):
    """Yields the address of a pool in front of a PostgreSQL server."""
    server, port = urlparse(address), free_port()
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    with _postgres_folder() as (folder, user):
        (folder / "users").write_text(f'"{server.username}" "{server.password}"\n')
        (folder / "pool.ini").write_text(
            f"[databases]\n* = host={HOST} port={server.port}\n"
            f"[pgbouncer]\nlisten_addr = {HOST}\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = scram-sha-256\nauth_file = users\npool_mode = {mode}\n"
        )
        with serving([program, "pool.ini"], port, folder, user=user):
            yield address.replace(f":{server.port}/", f":{port}/")


@contextmanager
def spark_server(megabytes=1024, **settings):
    """Yields a classic session on two executor processes, and its Spark Connect address."""
    from pyspark import SparkContext
    from pyspark.sql import SparkSession

    installed, port = Path(find_spec("pyspark").origin).parent, free_port()
    with tempfile.TemporaryDirectory(prefix="spark-", ignore_cleanup_errors=True) as name:
        home = Path(name)  # executors write under SPARK_HOME, so it is not the installed one
        for part in ("bin", "jars", "python"):
            (home / part).symlink_to(installed / part)
        (home / "RELEASE").touch()
        settings = {
            "spark.master": f"local-cluster[2,1,{megabytes}]",
            "spark.executor.memory": f"{megabytes}m",
            "spark.driver.memory": "2g",
            "spark.driver.host": HOST,
            "spark.driver.bindAddress": HOST,
            "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
            "spark.connect.grpc.binding.address": HOST,
            "spark.connect.grpc.binding.port": port,
            "spark.master.rest.enabled": "false",
            "spark.log.level": "OFF",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.local.dir": name,
            "spark.sql.warehouse.dir": str(home / "warehouse"),
            "spark.sql.catalogImplementation": "in-memory",
            "spark.sql.shuffle.partitions": 4,
            **settings,
        }
        environment = {
            "SPARK_HOME": name,
            "SPARK_LOCAL_IP": HOST,
            "SPARK_LOCAL_HOSTNAME": HOST,
            "SPARK_SCALA_VERSION": "2.13",
            "PYSPARK_PYTHON": sys.executable,
        }
        with mock.patch.dict(os.environ, environment):
            for variable in ("SPARK_REMOTE", "SPARK_CONF_DIR", "SPARK_CONNECT_MODE"):
                os.environ.pop(variable, None)
            on_interrupt = signal.getsignal(signal.SIGINT)
            session = SparkSession.builder.config(map=settings).getOrCreate()
        try:
            yield session, f"sc://{HOST}:{port}"
        finally:
            session.stop()
            java = SparkContext._gateway.proc
            SparkContext._gateway.shutdown()
            java.stdin.close()  # the JVM ends with its input
            java.wait()
            SparkContext._gateway = SparkContext._jvm = None  # so that another can start
            with suppress(ValueError):  # only the main thread has handlers
                signal.signal(signal.SIGINT, on_interrupt)


@contextmanager
def trino_server(zone="UTC", java_options=("-Xmx2g",), plugins=(), files=None):
    """Yields the port of a server with the catalog `memory`, which only `owner` may change."""
    from trino.dbapi import connect

    port = free_port()
    rules = [{"user": "owner", "allow": "all"}, {"allow": "read-only"}]
    files = {
        "config.properties": f"coordinator=true\nhttp-server.http.port={port}\n"
        f"discovery.uri=http://{HOST}:{port}\nnode.bind-ip={HOST}\nnode.internal-address={HOST}\n"
        "node.environment=test\nweb-ui.enabled=false\nhttp-server.log.enabled=false\n",
        "catalog/memory.properties": "connector.name=memory\nmemory.max-data-per-node=512MB\n",
        "access-control.properties": "access-control.name=file\nsecurity.config-file=etc/rules\n",
        "rules": json.dumps({"catalogs": rules}),
        **(files or {}),
    }

    def answers():
        with suppress(Exception), connect(HOST, port, "owner") as connection:
            return connection.cursor().execute("SHOW SCHEMAS FROM memory").fetchall()

    with tempfile.TemporaryDirectory(prefix="trino-") as name:
        folder = Path(name)
        (folder / "etc/catalog").mkdir(parents=True)
        for path, text in files.items():
            (folder / "etc" / path).write_text(text)
        (folder / "plugin").mkdir()
        for plugin in ("memory", *plugins):
            (folder / "plugin" / plugin).symlink_to(TRINO / "plugin" / plugin)
        command = [INSTALLED / "trino/bin/java", *java_options, "-cp", f"{TRINO}/lib/*"]
        command += ["-Djdk.attach.allowAttachSelf=true", "-Dconfig=etc/config.properties"]
        command += [f"-Duser.timezone={zone}", f"-Djava.io.tmpdir={name}", "-Dfile.encoding=UTF-8"]
        with serving([*command, "io.trino.server.TrinoServer"], port, folder) as wait_until:
            wait_until(answers)
            yield port


@contextmanager
def mysql_server(password, zone="UTC", *options):
    """Yields the port of a server with the database `shop`, which only `owner` may change."""
    port = free_port()
    with tempfile.TemporaryDirectory(prefix="mysql-") as name:
        folder = Path(name)
        (folder / "start.sql").write_text(
            "CREATE DATABASE shop;\nDROP USER root@localhost;\n"
            f"CREATE USER owner IDENTIFIED BY '{password}', reader IDENTIFIED BY '{password}';\n"
            "GRANT ALL ON *.* TO owner WITH GRANT OPTION;\nGRANT SELECT ON shop.* TO reader;\n"
        )
        command = [MYSQLD, "--no-defaults", f"--datadir={name}/data", f"--user={getpass.getuser()}"]
        command += ["--skip-log-bin", "--innodb-flush-log-at-trx-commit=0", *options]
        subprocess.run([*command, "--initialize-insecure"], check=True, capture_output=True)
        command += [f"--bind-address={HOST}", f"--port={port}", "--socket=", "--mysqlx=OFF"]
        command += [f"--init-file={name}/start.sql"]
        with serving(command, port, folder, env=os.environ | {"TZ": zone}) as wait_until:
            wait_until(lambda: "ready for connections" in (folder / "log").read_text())
            yield port


@contextmanager
def clickhouse_server(password, zone="UTC"):
    """Yields the HTTP port of a ClickHouse whose tables only `owner` may change."""
    port = free_port()
    command = [sys.executable, Path(__file__).with_name("clickhouse_http.py"), HOST, str(port)]
    environment = os.environ | {"TZ": zone, "PASSWORD": password}
    with (
        tempfile.TemporaryDirectory(prefix="clickhouse-") as name,
        serving(command, port, Path(name), env=environment),
    ):
        yield port


@contextmanager
def snowflake_server():
    """Yields the port of fakesnow. Meanwhile the connector doesn't ask which cloud it runs in."""
    port = free_port()
    command = [FAKESNOW, Path(__file__).with_name("snowflake_http.py"), HOST, str(port)]
    with tempfile.TemporaryDirectory(prefix="snowflake-") as name:
        environment = {
            "SNOWFLAKE_DISABLE_PLATFORM_DETECTION": "true",
            "SNOWFLAKE_PLATFORM_DETECTION_TIMEOUT_MS": "0",
            "SNOWFLAKE_HOME": name,
            "no_proxy": HOST,
        }
        with mock.patch.dict(os.environ, environment), serving(command, port, Path(name)):
            yield port


@contextmanager
def relay(port):
    """Yields a port that forwards to `port`, and a function that cuts every connection for good."""
    listener, ends = socket.create_server((HOST, 0)), []

    def pump(source, target):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                target.sendall(data)

    def serve():
        with suppress(OSError):
            while True:
                pair = listener.accept()[0], socket.create_connection((HOST, port))
                ends.extend(pair)
                for direction in (pair, pair[::-1]):
                    threading.Thread(target=pump, args=direction, daemon=True).start()

    def cut():
        for end in (listener, *ends):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
            end.close()

    threading.Thread(target=serve, daemon=True).start()
    try:
        yield listener.getsockname()[1], cut
    finally:
        cut()
