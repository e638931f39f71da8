"""Made-up tables that are tidy, and a way to spoil them that remembers where."""

import random
import string
from datetime import date, datetime, timedelta

_SYLLABLES = ("an", "bel", "cor", "da", "el", "fen", "gar", "hol", "is", "jo", "ka", "lin", "mar", "nor", "os", "ton")
_FIRST_NAMES = (
    "James Mary John Maria Robert Linda Michael Anna David Sara Daniel Laura Mark Julia Eric Emma Paul Alexander "
    "Kim Jon Joan Marie Mario Ann Anne Hanna Sarah Daniela Marc Julie Erik Erica Paula Kris Tim Tom Lara Omar "
    "Priya Wei Yuki Fatima Olga Ivan Noor Pedro Ingrid Kwame Aisha Lars Chloe Mateo Zoe Hugo Ravi Mei Sven Tariq"
)
_COUNTRIES = "Australia India Nigeria Ireland Slovakia Zambia Iran Austria Niger Iceland Slovenia Gambia Iraq Peru Fiji"


def word(rng, syllables=3):
    return "".join(rng.choices(_SYLLABLES, k=syllables)).title()


def skewed(rng, choices, power=1.0):
    return rng.choices(choices, [1 / rank**power for rank in range(1, len(choices) + 1)])[0]


def orders(rng, rows):
    products = [
        (f"SKU-{rng.randrange(1000, 9999)}", f"{word(rng, 2)} {kind}", kind, f"{rng.lognormvariate(3, 1):.2f}")
        for kind in rng.choices(["Lamp", "Chair", "Kettle", "Notebook", "Backpack"], k=60)
    ]
    customers = [
        (500 + at, f"{word(rng, 2)} {word(rng)}", skewed(rng, _COUNTRIES.split(), 1.6)) for at in range(rows // 6)
    ]
    yield ["order_id", "day", "customer_id", "customer", "country", "sku", "product", "kind", "price", "qty", "status"]
    for at in range(rows):
        day, status = date(2026, 1, 1) + timedelta(at * 300 // rows), skewed(rng, ["paid", "unpaid", "refunded"], 3)
        yield [1000 + at, day, *rng.choice(customers), *skewed(rng, products), skewed(rng, range(1, 13), 2), status]


def flowers(rng, rows):
    yield ["sepal_length", "petal_width", "petals", "species"]
    for at in range(rows):
        kind = at * 3 // rows
        sizes = (f"{rng.gauss(5 + kind, 0.4):.1f}", f"{abs(rng.gauss(0.3 + kind, 0.2)):.1f}")
        yield [*sizes, round(rng.gauss(5 + 4 * kind, 1)), ("setosa", "versicolor", "virginica")[kind]]


def logs(rng, rows):
    paths = ["/", "/login", "/logout", "/api/v1/users", "/api/v2/users", "/api/v1/user", "/img/logo.png", "/health"]
    hosts = [".".join(str(rng.randrange(1, 255)) for _ in range(4)) for _ in range(80)]
    yield ["time", "level", "ip", "method", "path", "status", "ms", "trace", "message"]
    for at in range(rows):
        status = skewed(rng, [200, 304, 404, 500, 503], 3)
        level, path = {404: "WARN", 500: "ERROR", 503: "ERROR"}.get(status, "INFO"), skewed(rng, paths, 1.5)
        moment, method = datetime(2026, 3, 1) + timedelta(seconds=7 * at), skewed(rng, ["GET", "POST", "PUT"], 3)
        ms, trace = round(rng.lognormvariate(4, 1.3)), f"{rng.getrandbits(64):016x}"
        message = f"retry {rng.randrange(9)} of {path}" if status >= 500 else ""
        yield [moment.isoformat(), level, skewed(rng, hosts), method, path, status, ms, trace, message]


def prices(rng, rows):
    yield ["listing", "price", "views", "discount", "change", "size", "floor"]
    for at in range(rows):
        price, views = f"{rng.lognormvariate(5, 1.8):.2f}", int(rng.paretovariate(1.3))
        discount, size = rng.choice([0] * 12 + [5, 10, 50]), skewed(rng, ["M", "L", "S", "XL", "XS", "XXL"], 2)
        yield [f"L{at + 1}", price, views, discount, f"{rng.gauss(4, 2):.2f}", size, skewed(rng, [1, 2, 3, "4+"], 2)]


def people(rng, rows):
    surnames, towns = [word(rng, rng.choice([2, 3])) for _ in range(900)], [word(rng) for _ in range(150)]
    yield ["first", "last", "sex", "born", "street", "town", "phone"]
    for _ in range(rows):
        street = f"{rng.randrange(1, 900)} {word(rng, 2)} {skewed(rng, ['St', 'Ave', 'Rd', 'Hill Rd'])}"
        born, phone = date(1940, 1, 1) + timedelta(rng.randrange(25_000)), f"555-{rng.randrange(10_000):04}"
        names = skewed(rng, _FIRST_NAMES.split(), 1.2), skewed(rng, surnames)
        yield [*names, rng.choice(["male", "female"]), born, street, skewed(rng, towns), phone]


def inspections(rng, rows):
    """Sites and tests that each recur, with all their details on every row."""
    towns = [(word(rng).lower(), word(rng, 2).lower(), skewed(rng, ["or", "wa"], 3)) for _ in range(rows // 26)]
    sites = [
        [
            *(
                20_001 + 3 * at,
                f"{word(rng, 2)} water works".lower(),
                f"{rng.randrange(3000)} {word(rng)} road".lower(),
            ),
            *(*rng.choice(towns), rng.randrange(97_000, 99_000), rng.randrange(5_030_000_000, 5_039_999_999)),
            *(
                "treatment plant",
                skewed(rng, ["public - county", "private", "public - state"]),
                skewed(rng, ["yes", "no"], 3),
            ),
        ]
        for at in range(rows // 22)
    ]
    groups = {"pb": "heavy metals", "mic": "microbes", "org-vol": "volatile organics", "ph": "acidity"}
    tests = [
        (group, f"{code}-{number}{rng.choice(['', '', '', 'b'])}", " ".join(word(rng, 2) for _ in range(9)).lower())
        for code, group in groups.items()
        for number in range(1, 7)
    ]
    yield [
        *("row", "site_number", "site", "address", "town", "county", "state", "zip", "phone", "kind", "owner"),
        *("staffed", "group", "test_code", "test", "passed", "taken", "benchmark"),
    ]
    for at in range(rows):
        site, test = sites[at * len(sites) // rows], tests[at % len(tests)]
        passed = "empty" if rng.random() < 0.15 else f"{100 - int(rng.expovariate(0.1)) % 100}%"
        taken = "empty" if rng.random() < 0.07 else f"{int(rng.lognormvariate(3.5, 1.3))} samples"
        yield [at + 1, *site, *test, passed, taken, f"{site[5]}_{test[1]}"]


TIDY = (orders, flowers, logs, prices, people, inspections)


def table(make, rows, seed=0):
    return [[str(cell) for cell in row] for row in make(random.Random(seed), rows)]


def mistyped(rng, value, column):
    at = rng.randrange(len(value))
    return value[:at] + rng.choice(["", value[at] * 2, rng.choice(string.ascii_lowercase)]) + value[at + 1 :]


def overwritten(rng, value, column):
    return value.replace(rng.choice(value.replace(" ", "")), "x")


def swapped(rng, value, column):
    return rng.choice(column)


def blanked(rng, value, column):
    return ""


def spoil(rows, faults, names, rate=0.02, seed=0):
    """A spoiled copy, and the line and column of each cell that differs."""
    rng, header, spoiled = random.Random(seed), rows[0], [list(row) for row in rows]
    wrong = set()
    for name in names:
        at = header.index(name)
        column = [row[at] for row in rows[1:]]
        for line, row in enumerate(spoiled[1:], 2):
            if row[at] and rng.random() < rate and (new := rng.choice(faults)(rng, row[at], column)) != row[at]:
                row[at] = new
                wrong.add((line, name))
    return spoiled, wrong
