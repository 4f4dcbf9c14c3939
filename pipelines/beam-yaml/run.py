"""Runs a Beam YAML file on Python's local runner, with Keyway in a Java process and no Docker.

Usage: python run.py pipeline.yaml
"""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

# conda-forge's Beam 2.60 needs the pure Python protobuf to call a Java transform.
os.environ.setdefault("PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION", "python")

import grpc
from apache_beam.yaml import main

TARGET = Path(__file__).resolve().parent / "target"


def keep_servers_on_loopback() -> None:
    """The local runner asks for every address, and has no option to say otherwise."""
    make_server = grpc.server

    def loopback_server(*args, **kwargs) -> grpc.Server:
        server = make_server(*args, **kwargs)
        bind = server.add_insecure_port
        server.add_insecure_port = lambda address: bind(address.replace("[::]", "127.0.0.1"))
        return server

    grpc.server = loopback_server


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def run(pipeline: str) -> None:
    keep_servers_on_loopback()
    port = free_port()
    address = f"127.0.0.1:{port}"
    classpath = os.pathsep.join([str(TARGET / "classes"), str(TARGET / "dependency" / "*")])
    log_level = "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"
    service = subprocess.Popen(["java", log_level, "-cp", classpath, "example.LoopbackExpansionService", str(port)])
    try:
        with grpc.insecure_channel(address) as channel:
            grpc.channel_ready_future(channel).result(timeout=120)
        main.run(["--yaml_pipeline_file", pipeline, "--jinja_variables", json.dumps({"expansion_service": address})])
    finally:
        service.terminate()
        service.wait()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    run(sys.argv[1])
