import json
import re
from urllib.parse import quote

import pytest

from exectax.redaction import Secrets

KEY = 'é/"0123\\456789'
ECHOES = {
    "plain": KEY,
    "json": json.dumps(KEY, ensure_ascii=False)[1:-1],
    "ascii json": json.dumps(KEY)[1:-1],
    "json with escaped slashes": json.dumps(KEY)[1:-1].replace("/", r"\/"),
    "percent-encoded": quote(KEY, safe=""),
}


@pytest.mark.parametrize("echo", ECHOES.values(), ids=ECHOES)
def test_each_spelling_of_a_secret_is_hidden_in_text_data_and_encoded_json(echo):
    secrets, data = Secrets([KEY]), {echo: [f"bad key {echo}.", 1, None]}
    hidden = {"[hidden]": ["bad key [hidden].", 1, None]}

    assert secrets.hide(f"bad key {echo}.") == "bad key [hidden]."
    assert secrets.hide_in_data(data) == hidden
    assert json.loads(secrets.hide_in_json(json.dumps(data, ensure_ascii=False).encode())) == hidden


def test_a_secret_that_holds_another_is_hidden_whole():
    assert Secrets(["password", "postgresql://me:password@db"]).hide("postgresql://me:password@db") == "[hidden]"


def test_an_unset_secret_hides_nothing():
    assert Secrets([None, ""]).hide("text") == "text"


def found_in(name, value):
    secrets = Secrets()
    secrets.add_variables({name: value}, [name])
    return secrets


@pytest.mark.parametrize(("value", "shown"), [("12345678", "[hidden]"), ("1234567", "1234567")])
def test_a_variable_that_is_named_as_a_key_is_hidden_unless_it_is_a_placeholder(monkeypatch, value, shown):
    monkeypatch.setenv("NAMED", f" {value}\n")

    assert Secrets.from_environment({"NAMED"}).hide(value) == shown


@pytest.mark.parametrize(
    ("name", "value", "quoted"),
    [
        ("DATABASE_URL", "postgresql://shop:t0p%40ss@db/shop", "can't reach <postgresql://shop:t0p%40ss@db/shop>"),
        ("DATABASE_URL", "postgresql://shop:t0p%40ss@db/shop", "no log-in with <t0p@ss>."),
        ("REDIS_URL", "redis://:admin@cache", "tried redis://:<admin>@10.0.0.7"),
        ("DSN", "host=db password='two words' user=shop", "bad: <two words>"),
        ("PGPASSWORD", "hunter2", r"env:\n<hunter2>"),
        ("PGPASSWORD", "postgres", "{'user': 'postgres', 'password': '<postgres>'} in postgresql"),
        ("PGPASSWORD", "hunter2", "密码<hunter2>错误"),
        ("PGPASSWORD", "芝麻开门芝麻", "bad: <芝麻开门芝麻>"),
        ("MYSQL_PWD", "swordfish", "denied (<swordfish>)"),
        ("SHOP_TOKEN", "tok-41x9", "GET /orders?t=<tok-41x9>&page=2"),
        ("SIGNING_KEY", "0123456789abcdef", "key_<0123456789abcdef>"),
        ("PAYMENTS", "live_4eC39HqLyjWDarjtT1zdp7dc", "bad key <live_4eC39HqLyjWDarjtT1zdp7dc>"),
        ("CHAT_WEBHOOK", "https://chat.test/services/team/a-long-word", "with url: </services/team/a-long-word>"),
        ("ALERTS", "https://chat.test/T1/u8Jq2LmZ0pXv7RtY4kWb", "404 for <https://chat.test/T1/u8Jq2LmZ0pXv7RtY4kWb>"),
    ],
)
def test_a_secret_variable_is_hidden_where_an_error_quotes_it(name, value, quoted):
    assert found_in(name, value).hide(re.sub("[<>]", "", quoted)) == re.sub("<.*>", "[hidden]", quoted)


@pytest.mark.parametrize(
    ("name", "value", "text"),
    [
        ("ADMIN_PASSWORD", "admin", 'link "Change password" -> /admin/password_change/ for admin'),
        ("DB_PASSWORD", "1234", "order 1234 of 81234"),
        ("DB_PASSWORD", "abc123", "episode 9fabc12370"),
        ("PASSWORD_MIN_LENGTH", "8", "password: 8 characters"),
        ("SORT_KEY", "created_at", "sorted by created_at"),
        ("SHOP_URL", "https://shop.test/admin/orders/", "https://shop.test/admin/orders/"),
        ("MODEL", "Qwen/Qwen2.5-72B-Instruct-GPTQ-Int4", "Qwen/Qwen2.5-72B-Instruct-GPTQ-Int4"),
        ("TABLE", "CustomerOrders2024", "CustomerOrders2024"),
        ("PWD", "/srv/bench/a1b2c3d4e5f6a7b8c9", "/srv/bench/a1b2c3d4e5f6a7b8c9"),
    ],
)
def test_other_text_is_left_as_it_is(name, value, text):
    assert found_in(name, value).hide(text) == text


def test_hiding_in_json_spares_its_numbers_and_escapes():
    secrets = Secrets(["12345678", "no-key-needed"])
    line = b'{"tokens":12345678,"text":"a\\no-key-needed 12345678"}\n'

    assert secrets.hide_in_json(line) == b'{"tokens":12345678,"text":"a\\no-key-needed [hidden]"}\n'
