"""Throwaway PostgreSQL and Spark servers on loopback, for tests and benchmarks."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

HOST = "127.0.0.1"


def postgres_programs():
    """The folder with the server's programs, or None. Debian keeps it off the PATH."""
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    return next((Path(path).resolve().parent for path in found if path), None)


def has_postgres():
    return bool(find_spec("psycopg") and postgres_programs())


def has_spark():
    return bool(find_spec("pyspark") and find_spec("grpc") and shutil.which("java"))


def free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


@contextmanager
def postgres_server(**settings):
    """Yields the address of a new cluster's superuser, with its password."""
    programs, port, password = postgres_programs(), free_port(), secrets.token_hex(8)
    user = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root
    settings |= {"listen_addresses": HOST, "port": port, "unix_socket_directories": ""}
    with tempfile.TemporaryDirectory(prefix="postgres-") as name:
        folder = Path(name)
        (folder / "password").write_text(password)
        if user:
            for path in (folder, folder / "password"):
                shutil.chown(path, user)

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        login = ["-U", "owner", "--pwfile=password", "--auth=scram-sha-256"]
        run("initdb", *login, "--encoding=UTF8", "--locale=C", "--no-sync")
        with (folder / "data/postgresql.conf").open("a") as file:
            file.writelines(f"{key} = '{value}'\n" for key, value in settings.items())
        try:
            run("pg_ctl", "--log=log", "start")
            yield f"postgresql://owner:{password}@{HOST}:{port}/postgres"
        finally:
            run("pg_ctl", "--mode=immediate", "stop")


def spark_settings(folder):
    return {
        "spark.driver.host": HOST,
        "spark.driver.bindAddress": HOST,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.local.dir": str(folder),
        "spark.sql.warehouse.dir": str(Path(folder, "warehouse")),
        "spark.sql.catalogImplementation": "in-memory",
        "spark.sql.shuffle.partitions": "4",
    }


@contextmanager
def spark_server(megabytes=1024, **settings):
    """Yields the Spark Connect address of a cluster with two executor processes."""
    installed, port = Path(find_spec("pyspark").origin).parent, free_port()
    with tempfile.TemporaryDirectory(prefix="spark-") as name:
        home = Path(name)  # executors write under SPARK_HOME, so it is not the installed one
        for part in ("bin", "jars", "python"):
            (home / part).symlink_to(installed / part)
        (home / "RELEASE").touch()
        settings = {
            **spark_settings(home),
            "spark.connect.grpc.binding.address": HOST,
            "spark.connect.grpc.binding.port": port,
            "spark.driver.memory": "2g",
            "spark.executor.memory": f"{megabytes}m",
            **settings,
        }
        command = [
            home / "bin/spark-submit",
            *("--master", f"local-cluster[2,1,{megabytes}]"),
            *("--class", "org.apache.spark.sql.connect.service.SparkConnectServer"),
            *(f"--conf={key}={value}" for key, value in settings.items()),
        ]
        environment = os.environ | {
            "SPARK_HOME": name,
            "SPARK_LOCAL_IP": HOST,
            "SPARK_LOCAL_HOSTNAME": HOST,
            "SPARK_SCALA_VERSION": "2.13",
            "PYSPARK_PYTHON": sys.executable,
        }
        with (home / "log").open("w") as log:
            server = subprocess.Popen(
                command, cwd=home, env=environment, stdout=log, stderr=log, start_new_session=True
            )
        try:
            while not _listens(port):
                if server.poll() is not None:
                    raise RuntimeError(f"Spark did not start:\n{(home / 'log').read_text()}")
                time.sleep(0.5)
            yield f"sc://{HOST}:{port}"
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)
            server.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
