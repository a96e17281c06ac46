"""Stand-ins for GA4 and Search Console, with Google's token exchange.

Every request and reply is checked against the discovery documents that Google publishes.
"""

import json
import re
from datetime import timedelta
from functools import cache
from importlib.metadata import distribution
from urllib.parse import unquote

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from google.auth import jwt

from tests.support.analytics import Reply, StandIn, serving

ACCOUNT = "watcher@shop-123.iam.gserviceaccount.com"
TOKEN = "ya29.t0ken"
_AUDIENCE = "https://oauth2.googleapis.com/token"
_TYPES = {"string": str, "boolean": bool, "integer": int, "number": int | float, "array": list}


@cache
def discovery(name):
    path = f"googleapiclient/discovery_cache/documents/{name}.json"
    return json.loads(distribution("google-api-python-client").locate_file(path).read_bytes())


def validate(value, schema, schemas):
    """Fail unless a value fits a discovery schema. Google takes an enum's value in any spelling."""
    schema = schemas[schema["$ref"]] if "$ref" in schema else schema
    assert isinstance(value, _TYPES.get(schema["type"], dict)), (value, schema["type"])
    if schema["type"] == "object":
        for name, field in value.items():
            validate(field, schema["properties"][name], schemas)
    elif schema["type"] == "array":
        for item in value:
            validate(item, schema["items"], schemas)
    elif "enum" in schema:
        assert re.sub("(?<=[a-z])(?=[A-Z])", "_", value).upper() in schema["enum"], value
    elif schema.get("format") == "int64":
        assert value.isdigit(), value


@cache
def key_pair(serial):
    key, pem = rsa.generate_private_key(65537, 2048), serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    public = key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
    return private.decode(), public


def error(status, message):
    return Reply({"error": {"code": status, "message": message}}, status)


class Google(StandIn):
    validates = True
    logins = 0

    def write_key(self, path, serial=0):
        key = {"type": "service_account", "project_id": "shop-123", "client_email": ACCOUNT}
        key |= {"private_key": key_pair(serial)[0], "token_uri": f"{self.url}/token"}
        path.write_text(json.dumps(key))
        return path

    def reply(self, asked):
        document = method = discovery(self.DOCUMENT)
        for step in self.METHOD:
            method = method[step]
        if asked.path == "/token":
            return self._exchange(asked.body["assertion"], method["scopes"])
        if asked.headers["Authorization"] != f"Bearer {TOKEN}":
            return error(401, "Request had invalid authentication credentials.")
        path = method.get("flatPath", method["path"])
        [site] = re.fullmatch("/" + re.sub("{.*}", "([^/]+)", path), asked.path).groups()
        if unquote(site) != self.site:
            return error(403, "User does not have sufficient permissions for this property.")
        validate(asked.body, method["request"], document["schemas"])
        reply = super().reply(asked)
        if self.validates and reply.status == 200 and isinstance(reply.body, dict):
            validate(reply.body, method["response"], document["schemas"])
        return reply

    def _exchange(self, assertion, scopes):
        self.logins += 1
        try:
            claims = jwt.decode(assertion, key_pair(0)[1], audience=_AUDIENCE)
        except ValueError:
            return Reply({"error": "invalid_grant", "error_description": "Invalid JWT."}, 400)
        assert (claims["iss"], claims["scope"] in scopes) == (ACCOUNT, True)
        assert claims["scope"].endswith(".readonly")
        return Reply({"access_token": TOKEN, "expires_in": 3599, "token_type": "Bearer"})


class Ga4(Google):
    DOCUMENT, METHOD = "analyticsdata.v1beta", ("resources", "properties", "methods", "runReport")
    NAMES = {"pagePath": "page", "sessionDefaultChannelGroup": "channel"}  # noqa: RUF012
    NAMES["deviceCategory"] = "device"
    FACTORS = {"sessions": 1, "activeUsers": 1, "screenPageViews": 3, "bounceRate": 0.001}  # noqa: RUF012
    counted = (0.0, 0.1, 0.8)
    site = "123"

    def serve(self, asked):
        query = asked.body
        names, metrics = ([each["name"] for each in query[k]] for k in ("dimensions", "metrics"))
        if unknown := {*names, *metrics} - {"date", *self.NAMES, *self.FACTORS}:
            return error(400, f"Field {unknown.pop()} is not a valid dimension or metric.")
        [span] = query["dateRanges"]
        assert "2015-08-13" < span["startDate"] <= span["endDate"]
        conditions = query.get("dimensionFilter", {}).get("andGroup", {}).get("expressions", ())
        dimensions = [self.NAMES[name] for name in names[1:]]
        rows = self.rows(*span.values(), dimensions, list(map(self._filter, conditions)))
        page = self.paged(rows, int(query.get("offset", 0)), int(query.get("limit", 10_000)))
        reply = {
            "dimensionHeaders": [{"name": name} for name in names],
            "metricHeaders": [{"name": name, "type": "TYPE_INTEGER"} for name in metrics],
            "rows": [
                {
                    "dimensionValues": [{"value": v} for v in (day.replace("-", ""), *labels)],
                    "metricValues": [{"value": str(count * self.FACTORS[m])} for m in metrics],
                }
                for day, *labels, count in page
            ],
            "rowCount": len(rows),
            "metadata": {"currencyCode": "EUR", "timeZone": "UTC"},
            "propertyQuota": {"tokensPerHour": {"consumed": 3, "remaining": 39_000}},
            "kind": "analyticsData#runReport",
        }
        return Reply({name: field for name, field in reply.items() if field})

    def _filter(self, condition):
        filters = [each["filter"] for each in condition["orGroup"]["expressions"]]
        tests = [each["stringFilter"] for each in filters]
        choices = (f"^{test['value']}{'$' * (test['matchType'] == 'EXACT')}" for test in tests)
        return self.NAMES[filters[0]["fieldName"]], "|".join(choices)


class SearchConsole(Google):
    DOCUMENT, METHOD = "searchconsole.v1", ("resources", "searchanalytics", "methods", "query")
    counted = (0.0, 0.1, 0.6)
    site = "sc-domain:example.com"

    def serve(self, asked):
        query = asked.body
        assert query.get("rowLimit", 1000) <= 25_000
        unfinished = str(self.today - timedelta(len(self.counted) - 1))
        filters = [
            (test["dimension"], test["expression"])
            for group in query.get("dimensionFilterGroups", ())
            for test in group["filters"]
        ]
        rows = self.rows(query["startDate"], query["endDate"], query["dimensions"][1:], filters)
        reply = {"responseAggregationType": "byProperty"}
        if query.get("dataState") != "all":
            rows = rows[rows["date"] < unfinished]
        elif query["endDate"] >= unfinished:
            reply["metadata"] = {"firstIncompleteDate": unfinished}
        rows = rows.sort_values("count", ascending=False, kind="stable")
        if page := self.paged(rows, query.get("startRow", 0), query.get("rowLimit", 1000)):
            reply["rows"] = [
                {"keys": keys, "clicks": n, "impressions": 20 * n, "ctr": 0.05, "position": 7.5}
                for *keys, n in page
            ]
        return Reply(reply)


def _with_key(server, key, monkeypatch, tmp_path_factory):
    path = server.write_key(tmp_path_factory.mktemp("google") / "key.json")
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(path))
    yield from serving(server, key, monkeypatch)


@pytest.fixture
def ga4(monkeypatch, tmp_path_factory):
    yield from _with_key(Ga4(), "GA4", monkeypatch, tmp_path_factory)


@pytest.fixture
def search_console(monkeypatch, tmp_path_factory):
    yield from _with_key(SearchConsole(), "SEARCH_CONSOLE", monkeypatch, tmp_path_factory)
