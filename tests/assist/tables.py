"""Made-up tables that are tidy, and a way to spoil them that remembers where."""

import random
import string
from datetime import date, datetime, timedelta

_SYLLABLES = ("an", "bel", "cor", "da", "el", "fen", "gar", "hol", "is", "jo", "ka", "lin", "mar", "nor", "os", "ton")
# Both lists are full of real values that are a letter or two apart.
_FIRST_NAMES = (
    "James Mary John Maria Robert Linda Michael Anna David Sara Daniel Laura Mark Julia Eric Emma Paul Alexander "
    "Kim Jon Joan Marie Mario Ann Anne Hanna Sarah Daniela Marc Julie Erik Erica Paula Kris Tim Tom Lara Omar "
    "Priya Wei Yuki Fatima Olga Ivan Noor Pedro Ingrid Kwame Aisha Lars Chloe Mateo Zoe Hugo Ravi Mei Sven Tariq"
)
_COUNTRIES = "Australia India Nigeria Ireland Slovakia Zambia Iran Austria Niger Iceland Slovenia Gambia Iraq Peru Fiji"


def word(rng, syllables=3):
    return "".join(rng.choices(_SYLLABLES, k=syllables)).title()


def skewed(rng, choices, power=1.0):
    """One of the choices, the earlier ones more often."""
    weights = [1 / rank**power for rank in range(1, len(choices) + 1)]
    return rng.choices(choices, weights)[0]


def orders(rng, rows):
    products = []
    for kind in rng.choices(["Lamp", "Chair", "Kettle", "Notebook", "Backpack"], k=60):
        sku = f"SKU-{rng.randrange(1000, 9999)}"
        products.append((sku, f"{word(rng, 2)} {kind}", kind, f"{rng.lognormvariate(3, 1):.2f}"))
    customers = []
    for number in range(rows // 6):
        customers.append((500 + number, f"{word(rng, 2)} {word(rng)}", skewed(rng, _COUNTRIES.split(), 1.6)))

    yield ["order_id", "day", "customer_id", "customer", "country", "sku", "product", "kind", "price", "qty", "status"]
    for row in range(rows):
        day = date(2026, 1, 1) + timedelta(row * 300 // rows)
        status = skewed(rng, ["paid", "unpaid", "refunded"], 3)
        yield [1000 + row, day, *rng.choice(customers), *skewed(rng, products), skewed(rng, range(1, 13), 2), status]


def flowers(rng, rows):
    yield ["sepal_length", "petal_width", "petals", "species"]
    for row in range(rows):
        kind = row * 3 // rows
        length = f"{rng.gauss(5 + kind, 0.4):.1f}"
        width = f"{abs(rng.gauss(0.3 + kind, 0.2)):.1f}"
        yield [length, width, round(rng.gauss(5 + 4 * kind, 1)), ("setosa", "versicolor", "virginica")[kind]]


def logs(rng, rows):
    paths = ["/", "/login", "/logout", "/api/v1/users", "/api/v2/users", "/api/v1/user", "/img/logo.png", "/health"]
    hosts = [".".join(str(rng.randrange(1, 255)) for _ in range(4)) for _ in range(80)]
    yield ["time", "level", "ip", "method", "path", "status", "ms", "trace", "message"]
    for row in range(rows):
        moment = datetime(2026, 3, 1) + timedelta(seconds=7 * row)
        status = skewed(rng, [200, 304, 404, 500, 503], 3)
        level = {404: "WARN", 500: "ERROR", 503: "ERROR"}.get(status, "INFO")
        path = skewed(rng, paths, 1.5)
        method = skewed(rng, ["GET", "POST", "PUT"], 3)
        milliseconds = round(rng.lognormvariate(4, 1.3))
        trace = f"{rng.getrandbits(64):016x}"
        message = f"retry {rng.randrange(9)} of {path}" if status >= 500 else ""
        yield [moment.isoformat(), level, skewed(rng, hosts), method, path, status, milliseconds, trace, message]


def prices(rng, rows):
    yield ["listing", "price", "views", "discount", "change", "size", "floor"]
    for row in range(rows):
        price = f"{rng.lognormvariate(5, 1.8):.2f}"
        views = int(rng.paretovariate(1.3))
        discount = rng.choice([0] * 12 + [5, 10, 50])
        size = skewed(rng, ["M", "L", "S", "XL", "XS", "XXL"], 2)
        change = f"{rng.gauss(4, 2):.2f}"
        yield [f"L{row + 1}", price, views, discount, change, size, skewed(rng, [1, 2, 3, "4+"], 2)]


def people(rng, rows):
    surnames = [word(rng, rng.choice([2, 3])) for _ in range(900)]
    towns = [word(rng) for _ in range(150)]
    yield ["first", "last", "sex", "born", "street", "town", "phone"]
    for _ in range(rows):
        street = f"{rng.randrange(1, 900)} {word(rng, 2)} {skewed(rng, ['St', 'Ave', 'Rd', 'Hill Rd'])}"
        born = date(1940, 1, 1) + timedelta(rng.randrange(25_000))
        phone = f"555-{rng.randrange(10_000):04}"
        first = skewed(rng, _FIRST_NAMES.split(), 1.2)
        last = skewed(rng, surnames)
        yield [first, last, rng.choice(["male", "female"]), born, street, skewed(rng, towns), phone]


def _site(rng, number, towns):
    name = f"{word(rng, 2)} water works".lower()
    address = f"{rng.randrange(3000)} {word(rng)} road".lower()
    town, county, state = rng.choice(towns)
    return {
        "site_number": 20_001 + 3 * number,
        "site": name,
        "address": address,
        "town": town,
        "county": county,
        "state": state,
        "zip": rng.randrange(97_000, 99_000),
        "phone": rng.randrange(5_030_000_000, 5_039_999_999),
        "kind": "treatment plant",
        "owner": skewed(rng, ["public - county", "private", "public - state"]),
        "staffed": skewed(rng, ["yes", "no"], 3),
    }


def inspections(rng, rows):
    """Sites and tests that each recur, with all their details on every row."""
    towns = [(word(rng).lower(), word(rng, 2).lower(), skewed(rng, ["or", "wa"], 3)) for _ in range(rows // 26)]
    sites = [_site(rng, number, towns) for number in range(rows // 22)]
    groups = {"pb": "heavy metals", "mic": "microbes", "org-vol": "volatile organics", "ph": "acidity"}
    tests = []
    for prefix, group in groups.items():
        for number in range(1, 7):
            code = f"{prefix}-{number}{rng.choice(['', '', '', 'b'])}"
            description = " ".join(word(rng, 2) for _ in range(9)).lower()
            tests.append({"group": group, "test_code": code, "test": description})

    yield ["row", *sites[0], *tests[0], "passed", "taken", "benchmark"]
    for row in range(rows):
        site = sites[row * len(sites) // rows]
        test = tests[row % len(tests)]
        passed = "empty" if rng.random() < 0.15 else f"{100 - int(rng.expovariate(0.1)) % 100}%"
        taken = "empty" if rng.random() < 0.07 else f"{int(rng.lognormvariate(3.5, 1.3))} samples"
        yield [row + 1, *site.values(), *test.values(), passed, taken, f"{site['state']}_{test['test_code']}"]


TIDY = (orders, flowers, logs, prices, people, inspections)


def table(make, rows, seed=0):
    """The header and rows that one of the makers in TIDY gives, as text."""
    return [[str(cell) for cell in row] for row in make(random.Random(seed), rows)]


def mistyped(rng, value, column):
    position = rng.randrange(len(value))
    typed = rng.choice(["", value[position] * 2, rng.choice(string.ascii_lowercase)])
    return value[:position] + typed + value[position + 1 :]


def overwritten(rng, value, column):
    return value.replace(rng.choice(value.replace(" ", "")), "x")


def swapped(rng, value, column):
    return rng.choice(column)


def blanked(rng, value, column):
    return ""


def spoil(rows, faults, names, rate=0.02, seed=0):
    """A copy with faults in the named columns, and the line and column of each cell that differs."""
    rng = random.Random(seed)
    spoiled = [list(row) for row in rows]
    wrong = set()
    for name in names:
        position = rows[0].index(name)
        column = [row[position] for row in rows[1:]]
        for line, row in enumerate(spoiled[1:], 2):
            value = row[position]
            if value and rng.random() < rate:
                row[position] = rng.choice(faults)(rng, value, column)
            if row[position] != value:
                wrong.add((line, name))
    return spoiled, wrong
