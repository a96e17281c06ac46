"""Files at a URL: in moto's stand-in for S3, and on a web server."""

import logging
from itertools import count

import pytest

from tests.support.analytics import Reply, StandIn, serving

_buckets = count()


def export(first, values):
    return "Date,Users\n" + "".join(f"2024-01-{first + n:02},{v}\n" for n, v in enumerate(values))


@pytest.fixture(scope="module")
def s3():
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


@pytest.fixture
def bucket(s3, monkeypatch):
    import boto3

    login = {
        "ACCESS_KEY_ID": "reader",
        "SECRET_ACCESS_KEY": "s3cret",
        "DEFAULT_REGION": "us-east-1",
    }
    for name, value in (login | {"ENDPOINT_URL": s3, "EC2_METADATA_DISABLED": "true"}).items():
        monkeypatch.setenv(f"AWS_{name}", value)
    return boto3.resource("s3").create_bucket(Bucket=f"stats-{next(_buckets)}")


@pytest.mark.parametrize("pattern", ["blog", "blog/", "blog/*.csv", "**/*.csv"])
def test_exports_in_a_bucket_are_merged_and_downloaded_once(observer, bucket, pattern, caplog):
    caplog.set_level(logging.INFO, "werkzeug")
    bucket.put_object(Key="blog/a.csv", Body=export(1, [10, 11, 12]))
    bucket.put_object(Key="blog/notes.docx", Body="no export")
    observer.configure(blog={"files": f"s3://{bucket.name}/{pattern}"})
    assert observer.night()["blog"].problems == ()
    bucket.put_object(Key="blog/b.csv", Body=export(3, [12, 13]))
    caplog.clear()
    observer.night()
    assert ("b.csv" in caplog.text, "a.csv" in caplog.text) == (True, False)
    bucket.objects.all().delete()
    observer.night()
    assert observer.stored() == [10, 11, 12, 13]


def test_a_file_in_a_bucket_can_be_accepted(observer, bucket):
    bucket.put_object(Key="a.csv", Body=export(1, [10] * 9))
    observer.configure(blog={"files": f"s3://{bucket.name}"})
    observer.night()
    bucket.put_object(Key="a.csv", Body=export(1, [90] * 9))
    [problem] = observer.night()["blog"].problems
    observer.accept(observer.folder / problem.split()[0])
    assert observer.stored() == [90] * 9


@pytest.mark.parametrize("path", ["none", "none/*.csv", "none/a.csv"])
def test_a_bucket_that_does_not_exist(observer, bucket, path):
    observer.configure(blog={"files": f"s3://{path}"})
    assert "nothing at this s3:// URL" in observer.night()["blog"].problems[0]


@pytest.fixture
def web(monkeypatch):
    yield from serving(StandIn(), "UNUSED", monkeypatch)


@pytest.mark.parametrize(
    ("status", "said"), [(200, None), (403, "denied"), (404, "nothing"), (503, "could not be")]
)
def test_a_web_address_whose_key_is_never_stored_or_shown(observer, web, monkeypatch, status, said):
    web.serve = lambda asked: Reply(export(1, [10, 11]), status if "s3cret" in asked.path else 401)
    monkeypatch.setenv("SHEET_KEY", "s3cret")
    observer.configure(blog={"files": f"{web.url}/export?format=csv&key=${{SHEET_KEY}}"})
    problems = " ".join(observer.night()["blog"].problems)
    assert said in problems if said else observer.stored() == [10, 11]
    assert "s3cret" not in problems + str(observer.db.sql("FROM exports").fetchall())
