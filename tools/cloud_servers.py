"""Installs and starts object stores on loopback: MinIO, Azurite, and a stand-in for Google's."""

from __future__ import annotations

import base64
import contextlib
import hashlib
import hmac
import http.client
import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from email.utils import formatdate
from pathlib import Path
from urllib.parse import quote
from xml.sax.saxutils import unescape

import toolchain
from http_proxy import Exchange, Proxy

MINIO = "minio-server=2025.01.20.14.49.07"
AZURITE = "azurite@3.37.0"
START_SECONDS = 60
MEMORY = "/dev/shm"
ROOM_BYTES = 4 << 30

ACCOUNT = "testaccount"
SECRET = "dGVzdHNlY3JldA=="
BUCKET = "test"
# In MinIO, anyone may use this one, so that tests can look inside and a proxy can change requests.
OPEN_BUCKET = "open"


@dataclass(frozen=True)
class Server:
    scheme: str
    port: int
    bucket: str = BUCKET

    @property
    def url(self) -> str:
        return f"{self.scheme}://{self.bucket}"

    @property
    def options(self) -> dict[str, str]:
        """Storage options, for bayou and for delta-rs."""
        endpoint = f"http://127.0.0.1:{self.port}"
        if self.scheme == "s3":
            return {
                "AWS_ENDPOINT_URL": endpoint,
                "AWS_REGION": "us-east-1",
                "AWS_ACCESS_KEY_ID": ACCOUNT,
                "AWS_SECRET_ACCESS_KEY": SECRET,
                "AWS_ALLOW_HTTP": "true",
            }
        if self.scheme == "az":
            return {
                "azure_storage_endpoint": f"{endpoint}/{ACCOUNT}",
                "azure_storage_account_name": ACCOUNT,
                "azure_storage_account_key": SECRET,
                "allow_http": "true",
            }
        return {
            "google_base_url": endpoint,
            "google_bearer_token": SECRET,
            "google_disable_bulk_delete": "true",
        }

    def behind(self, proxy: Proxy) -> Server:
        return replace(self, port=proxy.port)


def _send(port: int, method: str, target: str, body: bytes, headers: dict[str, str]) -> bytes:
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request(method, target, body, headers)
        answer = connection.getresponse()
        content = answer.read()
    if answer.status >= 300:
        raise ConnectionError(f"{method} {target}: {answer.status} {content!r}")
    return content


@dataclass(frozen=True)
class OpenBucket:
    """MinIO's open bucket, seen without bayou."""

    port: int

    def request(self, method: str, key: str, body: bytes = b"", query: str = "") -> bytes:
        return _send(self.port, method, f"/{OPEN_BUCKET}/{quote(key)}?{query}", body, {})

    def keys(self, prefix: str) -> list[str]:
        keys: list[str] = []
        while True:
            query = f"list-type=2&prefix={quote(prefix)}&start-after={quote(''.join(keys[-1:]))}"
            page = self.request("GET", "", query=query).decode()
            keys += map(unescape, re.findall("<Key>(.*?)</Key>", page))
            if "<IsTruncated>true" not in page:
                return keys


def _put_as_minio_root(port: int, path: str, query: str = "", body: bytes = b"") -> None:
    """Signs with AWS Signature Version 4."""
    now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    digest = hashlib.sha256(body).hexdigest()
    headers = {"host": f"127.0.0.1:{port}", "x-amz-content-sha256": digest, "x-amz-date": now}
    names, scope = ";".join(headers), f"{now[:8]}/us-east-1/s3/aws4_request"
    request = "\n".join(["PUT", path, query, *map(":".join, headers.items()), "", names, digest])
    text = "\n".join(["AWS4-HMAC-SHA256", now, scope, hashlib.sha256(request.encode()).hexdigest()])
    key = f"AWS4{SECRET}".encode()
    for part in [*scope.split("/"), text]:
        key = hmac.digest(key, part.encode(), "sha256")
    headers["authorization"] = (
        f"AWS4-HMAC-SHA256 Credential={ACCOUNT}/{scope},SignedHeaders={names},Signature={key.hex()}"
    )
    _send(port, "PUT", f"{path}?{query}", body, headers)


def _create_container(port: int) -> None:
    """Signs with Azure's Shared Key."""
    headers = {"x-ms-date": formatdate(usegmt=True), "x-ms-version": "2023-11-03"}
    path = f"/{ACCOUNT}/{BUCKET}"
    fields = [*[""] * 11, *map(":".join, headers.items())]
    text = "\n".join(["PUT", *fields, f"/{ACCOUNT}{path}", "restype:container"])
    signature = base64.b64encode(hmac.digest(base64.b64decode(SECRET), text.encode(), "sha256"))
    headers["authorization"] = f"SharedKey {ACCOUNT}:{signature.decode()}"
    _send(port, "PUT", f"{path}?restype=container", b"", headers)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def _scratch_folder() -> tempfile.TemporaryDirectory[str]:
    """In memory if there is room, since a server syncs each of its many small files."""
    has_room = os.access(MEMORY, os.W_OK) and shutil.disk_usage(MEMORY).free > ROOM_BYTES
    return tempfile.TemporaryDirectory(dir=MEMORY if has_room else None)


@contextlib.contextmanager
def _serving(
    command: Sequence[str | Path], variables: dict[str, str], first_request: Callable[[], None]
) -> Iterator[None]:
    """Runs a server in a scratch folder, and enters once `first_request` succeeds."""
    with _scratch_folder() as folder, Path(folder, ".log").open("w+") as log:
        variables = {"PATH": os.environ["PATH"], "HOME": folder, **variables}
        server = subprocess.Popen(command, cwd=folder, env=variables, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + START_SECONDS
            while True:
                try:
                    first_request()
                    break
                except ConnectionError as error:
                    if server.poll() is not None or time.monotonic() > deadline:
                        output = Path(log.name).read_text()
                        raise RuntimeError(f"{command[0]} did not start: {output}") from error
                    time.sleep(0.05)
            yield
        finally:
            server.kill()
            server.wait()


def install_minio() -> Path:
    return toolchain.conda_prefix("minio", [MINIO]) / "bin" / "minio"


def _path_with_node() -> dict[str, str]:
    tools = toolchain.conda_prefix("clients", toolchain.CLIENT_PACKAGES) / "bin"
    return {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"}


def install_azurite() -> Path:
    def install(folder: Path) -> None:
        npm = ["npm", "install", "--loglevel=error", "--ignore-scripts", "--no-audit", "--no-fund"]
        variables = os.environ | _path_with_node()
        subprocess.run([*npm, f"--prefix={folder}", AZURITE], env=variables, check=True)

    return toolchain.cached("azurite", AZURITE, install) / "node_modules/.bin/azurite-blob"


@contextlib.contextmanager
def minio() -> Iterator[Server]:
    program = install_minio()
    port = _free_port()
    # A real S3 spends none of the client's cores on MD5, which --no-compat leaves out.
    command = [str(program), "--no-compat", "server", f"--address=127.0.0.1:{port}", "data"]
    variables = {
        "MINIO_ROOT_USER": ACCOUNT,
        "MINIO_ROOT_PASSWORD": SECRET,
        "MINIO_BROWSER": "off",
        "MINIO_CALLHOME_ENABLE": "off",
        "MINIO_UPDATE": "off",
    }
    with _serving(command, variables, lambda: _put_as_minio_root(port, f"/{BUCKET}")):
        resources = [f"arn:aws:s3:::{OPEN_BUCKET}", f"arn:aws:s3:::{OPEN_BUCKET}/*"]
        allowed = {"Effect": "Allow", "Principal": "*", "Action": "s3:*", "Resource": resources}
        policy = json.dumps({"Version": "2012-10-17", "Statement": [allowed]})
        _put_as_minio_root(port, f"/{OPEN_BUCKET}")
        _put_as_minio_root(port, f"/{OPEN_BUCKET}", "policy=", policy.encode())
        yield Server("s3", port)


@contextlib.contextmanager
def azurite() -> Iterator[Server]:
    program = install_azurite()
    port = _free_port()
    command = [str(program), "--blobHost", "127.0.0.1", "--blobPort", str(port), "--silent"]
    command += ["--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck"]
    variables = {**_path_with_node(), "AZURITE_ACCOUNTS": f"{ACCOUNT}:{SECRET}"}
    with _serving(command, variables, lambda: _create_container(port)):
        yield Server("az", port)


@contextlib.contextmanager
def google_stand_in(s3: Server) -> Iterator[Server]:
    """Google's XML API is S3's but for the login and the condition, which a proxy translates."""

    def translate(request: Exchange) -> None:
        request.headers.pop("authorization", None)
        if request.headers.pop("x-goog-if-generation-match", None) == "0":
            request.headers["if-none-match"] = "*"

    with Proxy(s3.port, rule=translate) as proxy:
        yield Server("gs", proxy.port, OPEN_BUCKET)
