"""Object stores on loopback. No test here can reach a cloud or a metadata service."""

import os
import threading
import uuid
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import cloud_servers
import pytest
from cloud_servers import OPEN_BUCKET, Server
from http_proxy import Proxy

import bayou
from bayou.sql import SparkSession


@pytest.fixture(scope="package", autouse=True)
def installed_servers() -> None:
    """Comes before the first test is cut off from the network."""
    cloud_servers.install_minio()
    cloud_servers.install_azurite()


@pytest.fixture(scope="package")
def s3() -> Iterator[Server]:
    with cloud_servers.minio() as server:
        yield server


@pytest.fixture(scope="package")
def azure() -> Iterator[Server]:
    with cloud_servers.azurite() as server:
        yield server


@pytest.fixture(scope="package")
def google(s3: Server) -> Iterator[Server]:
    with cloud_servers.google_stand_in(s3) as server:
        yield server


@pytest.fixture(params=["s3", "azure", "google"])
def server(request: pytest.FixtureRequest) -> Server:
    return request.getfixturevalue(request.param)


class MetadataService(ThreadingHTTPServer):
    """Stands where a cloud's machine gets its credentials. It knows only its `answers`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.server.asked.append(self.path)
            answer = self.server.answers.get(self.path.partition("?")[0], "").encode()
            self.send_response(200 if answer else 404)
            self.send_header("content-length", str(len(answer)))
            self.end_headers()
            self.wfile.write(answer)

        do_PUT = do_GET

        def log_message(self, *_: object) -> None:
            pass

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.answers: dict[str, str] = {}
        self.asked: list[str] = []


@pytest.fixture(autouse=True)
def metadata(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> Iterator[MetadataService]:
    """Hides the machine's own credentials."""
    for name in list(os.environ):
        if name.upper().startswith(("AWS_", "AZURE_", "GOOGLE_")) or name.upper().endswith(
            "_PROXY"
        ):
            monkeypatch.delenv(name)
    with MetadataService() as service:
        address = f"127.0.0.1:{service.server_port}"
        variables = {
            "AWS_CONFIG_FILE": tmp_path / "aws-config",
            "AWS_SHARED_CREDENTIALS_FILE": tmp_path / "aws-credentials",
            "AWS_EC2_METADATA_SERVICE_ENDPOINT": f"http://{address}",
            "AWS_METADATA_ENDPOINT": f"http://{address}",
            "IDENTITY_ENDPOINT": f"http://{address}/identity",
            "HTTPS_PROXY": f"http://{address}",
            "GCE_METADATA_HOST": address,
            "GCE_METADATA_IP": address,
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))
        threading.Thread(target=service.serve_forever, args=[0.005], daemon=True).start()
        yield service
        service.shutdown()


@pytest.fixture
def folder() -> str:
    """A name that no other test uses."""
    return uuid.uuid4().hex


@pytest.fixture
def proxy(s3: Server) -> Iterator[Proxy]:
    with Proxy(s3.port) as proxy:
        yield proxy


@pytest.fixture
def proxied(proxy: Proxy, folder: str) -> Iterator[SparkSession]:
    """A session whose warehouse lies in MinIO's open bucket, behind `proxy`."""
    server = Server("s3", proxy.port, OPEN_BUCKET)
    with bayou.connect(f"{server.url}/{folder}", storage_options=server.options) as session:
        yield session
