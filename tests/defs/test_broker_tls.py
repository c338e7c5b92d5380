"""The broker's URL against a real Redis. A worker has one Celery app, and Dagster's executor makes another.

Given a bare rediss://, kombu/connection.py verifies nothing, and celery/backends/redis.py raises ValueError.
"""

import runpy

import pytest
from dagster_celery.executor import CeleryExecutor
from dagster_celery.make_app import make_app
from redis import RedisError

from exectax.errors import InputError
from tests.support.redis import PASSWORD, redis_server  # noqa: F401

pytestmark = pytest.mark.filterwarnings("ignore:.*found in sys.modules")


@pytest.fixture
def load(monkeypatch):
    def module_for(url):
        monkeypatch.setenv("EXECTAX_BROKER_URL", url)
        return runpy.run_module("exectax.defs.celery")

    return module_for


def ping_broker(app):
    with app.connection_for_write() as connection:
        return connection.transport.create_channel(connection.transport).client.ping()


def connections(module):
    """The broker's and the backend's connection, of both apps, each as a function that pings Redis."""
    config = module["executor"].apply_config_mapping({}).value["config"]
    executor = CeleryExecutor.for_cli(config["broker"], config["backend"], None, config["config_source"])
    for app in (module["app"], make_app(executor.app_args())):
        yield lambda app=app: ping_broker(app)
        yield lambda app=app: app.backend.client.ping()


def test_tls_connects_when_the_certificate_is_trusted_or_the_url_waives_that(load, redis_server):  # noqa: F811
    for url in (redis_server.url, redis_server.trusted_url, f"{redis_server.tls_url}?ssl_cert_reqs=none"):
        assert [ping() for ping in connections(load(url))] == [True] * 4


def test_a_bare_tls_url_trusts_the_systems_certificates(load, redis_server, monkeypatch):  # noqa: F811
    monkeypatch.setenv("SSL_CERT_FILE", redis_server.certificate)

    assert [ping() for ping in connections(load(redis_server.tls_url))] == [True] * 4


def test_tls_refuses_a_certificate_that_is_unknown_or_for_another_host(load, redis_server):  # noqa: F811
    for url in (redis_server.tls_url, redis_server.trusted_url.replace("127.0.0.1", "localhost")):
        for ping in connections(load(url)):
            with pytest.raises(RedisError, match="CERTIFICATE_VERIFY_FAILED"):
                ping()


@pytest.mark.slow
def test_an_untrusted_certificate_is_explained_without_the_password(load, redis_server):  # noqa: F811
    with pytest.raises(InputError, match="ssl_ca_certs") as refusal:
        load(redis_server.tls_url)["require_worker"]()

    assert PASSWORD not in str(refusal.value)


@pytest.mark.parametrize(
    ("url", "cure"),
    [("redis://127.0.0.1?ssl_ca_certs=ca.pem", "start with rediss"), ("rediss://127.0.0.1?ssl_cert_reqs=1", "or none")],
)
def test_tls_options_that_cannot_work_are_explained(load, url, cure):
    with pytest.raises(InputError, match=cure):
        load(url)
