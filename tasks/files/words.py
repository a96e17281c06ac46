"""What column names and labels mean, in the languages that analytics tools export."""

import re
import unicodedata
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from typing import Literal

from regimewatch.tasks.files.options import Period

Unit = Period | Literal["hour"]


class Metric(IntEnum):
    """Columns worth watching, the most obvious first."""

    USERS = 0
    SESSIONS = 1
    CLICKS = 2
    VIEWS = 3
    PRICE = 4
    VALUE = 5


def tokens(name: str) -> list[str]:
    """The words of a name, without case, accents or punctuation."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name)
    letters = unicodedata.normalize("NFKD", spaced.casefold().replace("ı", "i"))
    bare = "".join(letter for letter in letters if not unicodedata.category(letter).startswith("M"))
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", bare))


@lru_cache(maxsize=2**16)
def key(name: str) -> str:
    """Equal for "Unique.Visits", "unique visits" and "UNIQUE_VISITS"."""
    return "".join(tokens(name)) or name


def _keys(names: str) -> frozenset[str]:
    return frozenset(key(name) for name in names.split(","))


_METRICS = {
    Metric.USERS: _keys(
        """users, active users, total users, visitors, unique visitors, unique visits, ga:users,
        Nutzer, aktive Nutzer, Nutzer insgesamt, Besucher, eindeutige Besucher, utilisateurs,
        utilisateurs actifs, total des utilisateurs, visiteurs, visiteurs uniques, usuarios,
        usuarios activos, usuários ativos, total de usuarios, utilizadores, utilizadores ativos,
        visitantes, visitantes únicos, utenti, utenti attivi, totale utenti, visitatori, gebruikers,
        actieve gebruikers, bezoekers, użytkownicy, aktywni użytkownicy, uživatelé,
        aktivní uživatelé, användare, aktiva användare, brugere, aktive brugere, brukere, käyttäjät,
        felhasználók, utilizatori, kullanıcılar, kullanıcı sayısı, etkin kullanıcı sayısı,
        пользователи, активные пользователи, посетители, користувачі, активні користувачі,
        pengguna, pengguna aktif, người dùng, ผู้ใช้, المستخدمون, משתמשים, ユーザー, ユーザー数,
        アクティブ ユーザー, アクティブ ユーザー数, 総ユーザー数, 用户, 用户数, 活跃用户, 访客数,
        使用者, 活躍使用者, 사용자, 활성 사용자, 총 사용자, 방문자"""
    ),
    Metric.SESSIONS: _keys(
        """sessions, visits, nb_visits, ga:sessions, Sitzungen, Besuche, visites, sesiones, visitas,
        sessões, sessioni, visite, sessies, bezoeken, sesje, wizyty, návštěvy, relace, sessioner,
        besök, økter, istunnot, munkamenetek, sesiuni, oturumlar, oturum sayısı, сеансы, визиты,
        сеанси, sesi, số phiên, เซสชัน, الجلسات, セッション, セッション数, 会话数, 工作階段, 세션,
        세션수"""
    ),
    Metric.CLICKS: _keys(
        """clicks, total clicks, url clicks, Klicks, clics, cliques, clic, klikken, aantal klikken,
        kliknięcia, prokliky, kliknutí, klick, klik, klikk, klikkaukset, kattintások, clicuri,
        tıklamalar, клики, кліки, κλικ, lượt nhấp, số lượt nhấp, การคลิก, النقرات, קליקים,
        klickningar, antall klikk, kliknutia, jumlah klik, napsautukset,
        クリック数, 点击次数, 點擊, 點擊次數, 클릭수"""
    ),
    Metric.VIEWS: _keys(
        """views, pageviews, page loads, views_total, total views, screenPageViews, ga:pageviews,
        hits, downloads, Aufrufe, Seitenaufrufe, vues, pages vues, vistas, páginas vistas,
        visualizações, visualizzazioni, weergaven, paginaweergaven, wyświetlenia, odsłony,
        zobrazení, visningar, görüntüleme, görüntüleme sayısı, просмотры, перегляди, tayangan,
        表示回数, ページビュー数, 浏览量, 浏览次数, 瀏覽, 조회수"""
    ),
    Metric.PRICE: _keys(
        """close, close/last, closing price, Close Close price adjusted for splits, price, last,
        Schluss, Schlusskurs, Zuletzt, clôture, dernier, cierre, último, fechamento, chiusura,
        zamknięcie, 終値, 收盘, 收盘价, 종가"""
    ),
    Metric.VALUE: _keys(
        "value, y, count, total, obs_value, adj close, Wert, Anzahl, valeur, valor, valore"
    ),
}

_UNITS: dict[Unit, frozenset[str]] = {
    "hour": _keys(
        """hour, Stunde, heure, hora, ora, uur, godzina, hodina, timme, saat, час, jam, 時間, 小时,
        시간"""
    ),
    "day": _keys(
        """day, Tag, jour, día, giorno, dag, dzień, den, deň, dan, gün, день, ден, nap, zi, ziua,
        päivä, ημέρα, hari, ngày, วัน, يوم, اليوم, יום, दिन, 日, 天, 일"""
    ),
    "week": _keys(
        """week, Woche, KW, semaine, semana, settimana, tydzień, týden, vecka, uge, uke, viikko,
        hét, săptămâna, hafta, неделя, тиждень, εβδομάδα, minggu, tuần, สัปดาห์, أسبوع, الأسبوع,
        שבוע, 週, 周, 주, Kalenderwoche, veckan, ugen, uken"""
    ),
    "month": _keys(
        """month, Monat, mois, mes, mese, maand, miesiąc, měsíc, månad, måned, kuukausi, hónap,
        luna, ay, месяц, місяць, μήνας, bulan, tháng, เดือน, شهر, الشهر, חודש, 月, 월,
        månaden, måneden"""
    ),
    "quarter": _keys("quarter, Quartal, trimestre, kwartaal, квартал"),
    "year": _keys("year, Jahr, année, año, anno, jaar, rok, år, vuosi, yıl, год, рік, 年, 년"),
}
_DATES = _keys(
    """date, dates, datetime, time, timestamp, period, ds, dt, Datum, Zeit, fecha, data, dato,
    päivämäärä, tarih, дата, ημερομηνία, tanggal, วันที่, التاريخ, תאריך, 日付, 日期, 날짜, 일자"""
)
_ORDINALS = _keys("nth, n, no, index, índice, Nième, enésimo, enésima, ennesimo, ennesima")
_COUNTERS = _keys("index, row, id, n, no, nr, t, rank, position, Unnamed: 0, rownames, #")
_TOTALS = _keys(
    """total, totals, grand total, subtotal, sum, all, all users, all-access, all-agents, overall,
    Gesamt, Gesamtsumme, Summe, insgesamt, total général, total general, total geral, totale,
    totaal, suma, razem, celkem, totalt, toplam, genel toplam, итого, всего, 合計, 総計, 合计, 总计,
    總計, 합계, 총계, Gesamtwerte, totaux, totales, totais, totali, totalen, alle Nutzer,
    tous les utilisateurs, todos los usuarios, todos os usuários, tutti gli utenti, alle gebruikers,
    wszyscy użytkownicy, tüm kullanıcılar, все пользователи,
    すべてのユーザー, 所有用户, 모든 사용자"""
)
_RATES = _keys(
    """rate, avg, average, mean, median, per, ratio, percent, pct, ctr, position, rank, duration,
    price, close, open, high, low, yield, index, temp, temperature, balance, taux, tasa, taxa,
    par, por, pro"""
)
_MIXED = _keys("metric, measure, variable, indicator, series, ticker, symbol")
_OVERLAPPING = _keys(
    """segment, segmento, сегмент, セグメント, 细分, 세그먼트, comparison, Vergleich, comparaison,
    comparación, comparação, confronto, 比較, audience name"""
)
_OTHER_COUNTS = _keys("impressions, events, conversions, clones, uniques")
_ACTIONS = _keys("actions, Aktionen, acciones, ações, azioni, acties, akcje, действия, アクション")


def metric(name: str) -> Metric | None:
    if name.startswith("/"):  # "/users" is a page
        return None
    return next((kind for kind, names in _METRICS.items() if key(name) in names), None)


def is_count(name: str) -> bool:
    return metric(name) in (Metric.USERS, Metric.SESSIONS, Metric.CLICKS, Metric.VIEWS)


def mentions_count(name: str) -> bool:
    """True also of "New users" and "Organic sessions", but not of "Sessions per user"."""
    return is_count(name) or (any(map(_is_counted, tokens(name))) and not is_rate(name))


def _is_counted(word: str) -> bool:
    return is_count(word) or key(word) in _OTHER_COUNTS


def is_actions(name: str) -> bool:
    """Matomo's word for views, downloads and other events together."""
    return key(name) in _ACTIONS


def is_rate(name: str) -> bool:
    """Whether the column's rows make no sense added up."""
    return "%" in name or metric(name) == Metric.PRICE or not _RATES.isdisjoint(tokens(name))


def mixes_measures(name: str, labels: Iterable[str]) -> bool:
    """Whether a column's labels name different things to measure, rather than parts of one."""
    return key(name) in _MIXED or sum(map(_is_counted, labels)) > 1


def may_overlap(name: str) -> bool:
    """Whether one visit may count under several of a column's labels."""
    return key(name) in _OVERLAPPING


def unit(name: str) -> Unit | None:
    """The unit of time that is the whole name, as in "Year"."""
    return next((unit for unit, names in _UNITS.items() if key(name) in names), None)


def units(name: str) -> list[Unit]:
    """The units of time that a name mentions, as in "Nth week" or "Year + month"."""
    return [unit for unit, words in _UNITS.items() if _mentions(name, words)]


def is_calendar(name: str) -> bool:
    """Whether the name is like "Month" or "Day of week", and not like "/week-in-a-day"."""
    if "/" in name or len(tokens(name)) > 3:
        return False
    return unit(name) is not None or len(units(name)) > 1


def is_time(name: str) -> bool:
    return key(name) in _DATES


def is_date(name: str) -> bool:
    return _mentions(name, _DATES) or bool(units(name))


def names_dates(name: str) -> bool:
    """True of "Date" and "Nth day", but not of "30 days", "Time on page" or "Users per day"."""
    found = tokens(name)
    is_span = name[:1].isdigit() or any(word.isdigit() and len(word) < 4 for word in found)
    is_duration = "time" in found and len(found) > 2
    is_measure = any(map(is_count, found)) or (is_rate(name) and not is_ordinal(name))
    return is_date(name) and not (is_span or is_duration or is_measure)


def is_ordinal(name: str) -> bool:
    """Whether the name reads like "Nth day" or "Week Index"."""
    return bool(units(name)) and (_mentions(name, _ORDINALS) or "第" in name)


def is_counter(name: str) -> bool:
    return key(name) in _COUNTERS or key(name) in _DATES


def is_total(label: str) -> bool:
    return key(label) in _TOTALS and "/" not in label  # "/all" is a page


def _mentions(name: str, words: frozenset[str]) -> bool:
    if not words.isdisjoint(tokens(name)):
        return True
    # Scripts from Thai onwards in Unicode put no spaces between words.
    return not name.isascii() and any(word in key(name) for word in words if word >= "\u0e00")
