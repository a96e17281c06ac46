"""Where we reach past a dependency's documented interface. Each test fails when its hook goes."""

import inspect

import jax
from fredapi import Fred
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.server.api.server import create_app
from yfinance.data import YfData

from regimewatch.models.runtime import device


def test_fredapi_makes_its_requests_in_the_method_that_the_fred_source_replaces():
    assert list(inspect.signature(Fred._Fred__fetch_data).parameters) == ["self", "url"]
    assert "self.__fetch_data(url)" in inspect.getsource(Fred.get_series)


def test_yfinance_has_the_cache_that_the_yahoo_source_clears():
    assert callable(YfData.cache_get.cache_clear)


def test_prefect_has_the_application_and_the_queues_that_our_server_runs():
    assert {"ephemeral", "final"} <= inspect.signature(create_app).parameters.keys()
    for queue in (EventsWorker, APILogWorker):
        assert "timeout" in inspect.signature(queue.drain_all).parameters


def test_jax_tells_which_default_device_was_chosen():
    [cpu, *_] = jax.devices("cpu")
    with jax.default_device(cpu):
        assert jax.default_device.value is device.current() is cpu
