"""Where credentials come from, and where they must not go."""

import json
import shlex
import socket
import subprocess
from pathlib import Path

import pytest
from cloud_servers import ACCOUNT, OPEN_BUCKET, SECRET, OpenBucket, Server
from http_proxy import Proxy

import bayou
from bayou.sql import SparkSession
from bayou.tables import DeltaTable

pytestmark = pytest.mark.unsanitized

KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
WRONG = "d3Jvbmctc2VjcmV0"


def without_keys(server: Server) -> dict[str, str]:
    return {k: v for k, v in server.options.items() if v != SECRET and k not in KEYS}


def writes(spark: SparkSession, url: str) -> bool:
    spark.sql(f"CREATE OR REPLACE TABLE delta.`{url}` AS SELECT 7 AS id")
    return spark.read.format("delta").load(url).collect()[0].id == 7


@pytest.fixture
def url(s3: Server, folder: str) -> str:
    return f"{s3.url}/{folder}"


def test_from_the_environment(s3: Server, url: str, monkeypatch: pytest.MonkeyPatch) -> None:
    spark = bayou.connect(storage_options=without_keys(s3))
    with pytest.raises(bayou.Error, match="STORAGE_ACCESS_DENIED"):
        writes(spark, url)
    for name in KEYS:
        monkeypatch.setenv(name, s3.options[name])
    assert writes(spark, url)


def test_options_do_not_mix_with_the_environment(s3, url, monkeypatch, metadata) -> None:
    monkeypatch.setenv("AWS_SESSION_TOKEN", "of-another-key")
    monkeypatch.setenv("AWS_ENDPOINT_URL_S3", f"http://127.0.0.1:{metadata.server_port}")
    assert writes(bayou.connect(storage_options=s3.options), url)


def test_from_aws_profiles(s3: Server, url: str, tmp_path: Path, monkeypatch) -> None:
    keys = json.dumps({"Version": 1, "AccessKeyId": ACCOUNT, "SecretAccessKey": SECRET})
    place = f"region = us-east-1\nendpoint_url = {s3.options['AWS_ENDPOINT_URL']}\n"
    (tmp_path / "aws-config").write_text(
        f"[default]\n{place}"
        f"[profile program]\n{place}credential_process = echo {shlex.quote(keys)}\n"
        f"[profile role]\n{place}role_arn = arn:aws:iam::1:role/r\n"
    )
    (tmp_path / "aws-credentials").write_text(
        f"[default]\naws_access_key_id = {ACCOUNT}\naws_secret_access_key = {SECRET}\n"
    )
    (tmp_path / "aws").write_text(f"#!/bin/sh\n[ $4 = role ] && echo {shlex.quote(keys)}")
    (tmp_path / "aws").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")

    for profile in ("", "program", "role"):
        monkeypatch.setenv("AWS_PROFILE", profile)
        assert writes(bayou.connect(storage_options={"allow_http": "true"}), url)
    with pytest.raises(bayou.Error, match="no AWS profile 'other'"):
        writes(bayou.connect(storage_options=without_keys(s3) | {"aws_profile": "other"}), url)


def test_from_the_machines_role(s3: Server, url: str, metadata) -> None:
    keys = {"AccessKeyId": ACCOUNT, "SecretAccessKey": SECRET, "Token": ""}
    roles = "/latest/meta-data/iam/security-credentials/"
    metadata.answers = {
        "/latest/api/token": "token",
        roles: "role",
        f"{roles}role": json.dumps(keys | {"Expiration": "2100-01-01T00:00:00Z"}),
    }
    assert writes(bayou.connect(storage_options=without_keys(s3)), url)
    assert metadata.asked == list(metadata.answers)


def test_from_an_azure_connection_string(azure: Server, folder: str, monkeypatch) -> None:
    endpoint = azure.options["azure_storage_endpoint"]
    fields = f"AccountName={ACCOUNT};AccountKey={SECRET};BlobEndpoint={endpoint};"
    monkeypatch.setenv("AZURE_STORAGE_CONNECTION_STRING", fields)
    url = f"abfss://{azure.bucket}@{ACCOUNT}.dfs.core.windows.net/{folder}"
    assert writes(bayou.connect(storage_options={"allow_http": "true"}), url)


def test_from_sparks_settings(s3: Server, url: str) -> None:
    spark = (
        SparkSession.builder.config("spark.hadoop.fs.s3a.endpoint", f"127.0.0.1:{s3.port}")
        .config("spark.hadoop.fs.s3a.connection.ssl.enabled", False)
        .config("spark.hadoop.fs.s3a.path.style.access", True)
        .config("spark.hadoop.fs.s3a.access.key", "other")
        .config("spark.hadoop.fs.s3a.secret.key", WRONG)
        .create()
    )
    spark.conf.set(f"fs.s3a.bucket.{s3.bucket}.access.key", ACCOUNT)
    shown = spark.sql(f"SET fs.s3a.bucket.{s3.bucket}.secret.key = {SECRET}").collect()
    assert writes(spark, url.replace("s3:", "s3a:"))

    for statement in ("SET", f"SET fs.s3a.bucket.{s3.bucket}.secret.key"):
        shown += spark.sql(statement).collect()
    assert SECRET not in str(shown) and WRONG not in str(shown)


def test_for_one_table(s3: Server, folder: str) -> None:
    url = f"s3://{OPEN_BUCKET}/{folder}"

    def connect() -> SparkSession:
        return bayou.connect(storage_options=s3.options | {"AWS_SECRET_ACCESS_KEY": WRONG})

    spark = connect()
    spark.range(3).write.format("delta").save(url, storage_options=s3.options)
    with pytest.raises(bayou.Error, match="STORAGE_ACCESS_DENIED"):
        writes(spark, f"{url}-other")

    reader = connect().read.format("delta").option("storage_options", s3.options)
    assert reader.load(url).count() == 3
    hadoop = {"fs.s3a.access.key": ACCOUNT, "fs.s3a.secret.key": SECRET}
    connect().range(1).write.format("delta").mode("append").options(**hadoop).save(url)
    assert DeltaTable.forPath(connect(), url, hadoop).toDF().count() == 4
    assert DeltaTable.forPath(connect(), url, storage_options=s3.options).toDF().count() == 4

    with pytest.raises(bayou.Error) as refusal:
        spark.sql(
            f"CREATE TABLE delta.`{url}/t` (id INT) OPTIONS ('fs.s3a.secret.key' = '{SECRET}')"
        )
    assert SECRET not in str(refusal.value)
    bucket = OpenBucket(s3.port)
    assert not any(SECRET.encode() in bucket.request("GET", key) for key in bucket.keys(folder))


def test_from_the_command_line(s3: Server, url: str) -> None:
    options = [f"--storage-option={name}={value}" for name, value in s3.options.items()]
    script = "CREATE TABLE t AS SELECT 7 AS id; SELECT * FROM t"
    command = ["bayou", "sql", "--format=csv", "-w", url, *options, script]
    assert subprocess.check_output(command, text=True).endswith("id\n7\n")

    done = subprocess.run([*command, "--storage-option", SECRET], capture_output=True, text=True)
    assert done.returncode != 0 and SECRET.strip("=") not in done.stderr


def test_missing_credentials_are_named(server, folder, metadata, monkeypatch, tmp_path) -> None:
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(
        bayou.Error, match=r"STORAGE_ACCESS_DENIED.*no credentials were found\. Set"
    ):
        writes(bayou.connect(storage_options=without_keys(server)), f"{server.url}/{folder}")
    assert metadata.asked


@pytest.mark.parametrize(
    ("server", "options"),
    [
        ("s3", {"AWS_ACCESS_KEY_ID": ACCOUNT, "AWS_SECRET_ACCESS_KEY": WRONG}),
        ("azure", {"azure_storage_account_key": WRONG}),
        (
            "azure",
            {"azure_storage_sas_token": f"sv=2021-08-06&sp=r&sr=c&se=2100-01-01&sig={WRONG}"},
        ),
    ],
    indirect=["server"],
)
def test_refused_credentials_are_neither_retried_nor_shown(server, folder, options) -> None:
    with Proxy(server.port) as proxy, pytest.raises(bayou.Error) as refusal:
        spark = bayou.connect(storage_options=without_keys(server.behind(proxy)) | options)
        spark.read.format("delta").load(f"{server.url}/{folder}")
    assert refusal.value.error_class == "STORAGE_ACCESS_DENIED"
    assert folder in str(refusal.value) and WRONG not in str(refusal.value)
    assert len(proxy.exchanges) == 1


@pytest.mark.parametrize(
    ("path", "options", "words"),
    [
        ("s3://nowhere/t", {}, "NoSuchBucket"),
        ("s3://test/t", {"AWS_ALLOW_HTTP": "false"}, "allow_http=true"),
        ("s3://test/t", {"AWS_ENDPOINT_URL": "localhost"}, "must look like https://"),
        ("s3://test/t", {"AWS_ENDPONT": "x"}, "no storage option AWS_ENDPONT"),
        (f"s3://{ACCOUNT}:{SECRET}@test/t", {}, "INVALID_LOCATION"),
        ("abfss://test@localhost/t", {}, "INVALID_LOCATION"),
        ("hdfs://localhost/t", {}, "not hdfs://"),
    ],
)
def test_a_mistake_is_named(s3: Server, path: str, options: dict[str, str], words: str) -> None:
    with pytest.raises(bayou.Error, match=words) as mistake:
        writes(bayou.connect(storage_options=s3.options | options), path)
    assert SECRET not in str(mistake.value)


def test_a_server_that_is_down_is_named(s3: Server, url: str) -> None:
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        options = Server("s3", silent.getsockname()[1]).options | {"max_retries": "1"}
        with pytest.raises(bayou.Error, match=r"IO_ERROR.*Connection refused"):
            writes(bayou.connect(storage_options=options), url)


@pytest.mark.parametrize(
    "elsewhere", ["s3://test/x", f"s3://{OPEN_BUCKET}@test/x", "gs://open/x", "/x"]
)
def test_a_log_cannot_spend_our_credentials_elsewhere(
    s3, proxy, proxied, folder, elsewhere
) -> None:
    proxied.sql("CREATE TABLE t (id INT)")
    add = {"path": elsewhere, "size": 99, "partitionValues": {}, "modificationTime": 0}
    commit = json.dumps({"add": add | {"dataChange": True}}).encode()
    OpenBucket(s3.port).request("PUT", f"{folder}/main/default/t/_delta_log/{1:020}.json", commit)

    proxy.exchanges.clear()
    with pytest.raises(bayou.Error, match="DELTA_PATH_NOT_ALLOWED"):
        proxied.table("t").collect()
    assert all(folder in request.target for request in proxy.exchanges)
