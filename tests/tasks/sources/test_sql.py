import pandas as pd
import pytest
import sqlalchemy as sa

from regimewatch.tasks.settings.variables import filled_url
from tests.support.postgres import PASSWORD, postgres  # noqa: F401

DAILY = "select day, count(*) as orders from orders group by 1;"


class Shop:
    def __init__(self, observer, url):
        self.observer, self.url = observer, url
        self.engine = sa.create_engine(filled_url(url), poolclass=sa.NullPool)
        self.run("drop table if exists orders")
        self.run("create table orders (day date, kind text, price numeric)")
        self.order(*[1, 1, 1, 2, 2, 4, 5, 5, 6])
        self.ask(DAILY)

    def run(self, statement):
        with self.engine.begin() as connection:
            result = connection.exec_driver_sql(statement)
            return result.scalar() if result.returns_rows else None

    def order(self, *days, kind="book"):
        rows = ", ".join(f"('2025-03-{day:02}', '{kind}', 1.125)" for day in days)
        self.run(f"insert into orders values {rows}")

    def ask(self, query, **options):
        self.observer.configure(shop={"sql": self.url, "query": query, **options})

    def night(self, day):
        return self.observer.night(f"2025-03-{day:02}")["shop"]

    def stored(self, series="shop"):
        return self.observer.stored(series)


@pytest.fixture(params=["postgresql", "sqlite"])
def shop(request, observer, monkeypatch):
    if request.param == "sqlite":
        return Shop(observer, f"sqlite:///{observer.folder}/shop.db")
    monkeypatch.setenv("SHOP_PASSWORD", PASSWORD)
    address = request.getfixturevalue("postgres")
    return Shop(observer, f"postgresql://keeper:${{SHOP_PASSWORD}}@{address}/postgres")


on_postgres = pytest.mark.parametrize("shop", ["postgresql"], indirect=True)


def test_days_without_a_row_are_zero_up_to_yesterday(shop):
    assert shop.night(6).problems == ()
    assert shop.stored() == [3, 2, 0, 1, 2]
    shop.night(9)
    assert shop.stored() == [3, 2, 0, 1, 2, 1, 0, 0]


def test_a_table_that_ended_long_ago_is_stale_and_not_zero(shop):
    assert shop.observer.night("2025-09-01")["shop"].stale
    assert shop.stored() == [3, 2, 0, 1, 2, 1]


def test_history_outlives_purged_rows_and_takes_corrections(shop):
    shop.night(6)
    shop.run("delete from orders where day < '2025-03-04'")
    shop.order(4)
    shop.night(7)
    assert shop.stored() == [3, 2, 0, 2, 2, 1]


@pytest.mark.parametrize("first_lost", [1, 4])
def test_a_table_that_is_being_reloaded_is_no_drop(shop, first_lost):
    shop.night(6)
    shop.run(f"delete from orders where day >= '2025-03-0{first_lost}'")
    shop.night(9)
    assert shop.stored() == [3, 2, 0, 1, 2]


def test_amounts_have_no_zeros_and_can_be_corrected_downward(shop):
    shop.ask("select day, sum(price) as takings from orders group by 1")
    shop.night(9)
    assert shop.stored() == [3.375, 2.25, 1.125, 2.25, 1.125]
    shop.run("update orders set price = 1")
    shop.night(9)
    assert shop.stored()[:2] == [3, 2]


def test_since_asks_for_the_last_days_only_and_a_split_keeps_its_parts(shop):
    shop.order(*range(7, 31))
    shop.order(2, kind="pen :x")
    query = """select day, kind, count(*) as n from orders
               where day >= :since and kind <> ' :y' group by 1, 2"""
    shop.ask(query, split_by="kind")
    shop.night(20)
    shop.order(1)
    shop.night(23)
    assert shop.stored("shop/book") == [3, 2, 0, 1, 2, *[1] * 17]
    assert shop.stored("shop/pen :x") == [0, 1, *[0] * 20]


@pytest.mark.parametrize(
    "query",
    [
        "delete from orders returning day, 1",
        "with gone as (delete from orders returning day) select day, 1 from gone",
        "select 1; commit; delete from orders",
    ],
)
def test_a_query_cannot_write(shop, query):
    shop.ask(query)
    assert "The query failed" in shop.night(6).problems[0]
    assert shop.run("select count(*) from orders") == 9


@on_postgres
def test_the_transaction_is_read_only(shop):
    shop.run("create sequence if not exists tickets")
    shop.ask("select day::date, nextval('tickets') as n from orders")
    assert "read-only transaction" in shop.night(6).problems[0]


@on_postgres
def test_months_leave_out_the_one_in_progress(shop):
    months = "generate_series('2024-11-01'::timestamptz, '2025-03-01', '1 month')"
    shop.ask(f"select month, 7 as orders from {months} as month")
    shop.night(20)
    assert list(shop.observer.fitted("shop").index) == list(
        pd.date_range("2024-11", "2025-02", freq="MS")
    )


@on_postgres
def test_a_wrong_password_is_named_but_not_shown(shop, monkeypatch):
    monkeypatch.setenv("SHOP_PASSWORD", "wr0ng")
    [problem] = shop.night(6).problems
    assert "refused the login" in problem
    assert not [secret for secret in ("wr0ng", "keeper", "127.0.0.1") if secret in problem]


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("${NO_SUCH_URL}", "NO_SUCH_URL is not set"),
        ("s3cret", "not a URL"),
        ("postgresql://me:s3@cret@127.0.0.1:1/shop", "%40"),
        ("nosuch://me:s3cret@127.0.0.1:1/shop", "needs a driver"),
        ("sqlite:///missing.db", "does not exist"),
        ("bigquery://project", "GOOGLE_APPLICATION_CREDENTIALS"),
    ],
)
def test_a_wrong_url(observer, monkeypatch, url, said):
    monkeypatch.delenv("GOOGLE_APPLICATION_CREDENTIALS", raising=False)
    observer.configure(shop={"sql": url, "query": DAILY})
    [problem] = observer.night()["shop"].problems
    assert (said in problem, "cret" in problem, list(observer.folder.iterdir())) == (
        True,
        False,
        [],
    )


def test_a_sqlite_file_is_found_beside_the_settings(observer):
    (observer.folder / "a.db").touch()
    observer.configure(shop={"sql": "sqlite:///a.db", "query": "select 5 as orders"})
    assert "no column of dates" in observer.night()["shop"].problems[0]
