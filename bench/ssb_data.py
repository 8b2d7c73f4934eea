"""The tables of the Star Schema Benchmark, by O'Neil, O'Neil and Chen (revision 3, 2009).

They have the sizes and the distributions that it specifies, but only the columns that its queries
read, and NumPy's random numbers. So their answers are not those of its own generator.
"""

import math

import numpy as np
from peer_problems import Array

Columns = dict[str, Array]

REGIONS = {
    "AFRICA": ["ALGERIA", "ETHIOPIA", "KENYA", "MOROCCO", "MOZAMBIQUE"],
    "AMERICA": ["ARGENTINA", "BRAZIL", "CANADA", "PERU", "UNITED STATES"],
    "ASIA": ["CHINA", "INDIA", "INDONESIA", "JAPAN", "VIETNAM"],
    "EUROPE": ["FRANCE", "GERMANY", "ROMANIA", "RUSSIA", "UNITED KINGDOM"],
    "MIDDLE EAST": ["EGYPT", "IRAN", "IRAQ", "JORDAN", "SAUDI ARABIA"],
}
DAYS = np.arange("1992-01-01", "1999-01-01", dtype="datetime64[D]")
DAYS_WITHOUT_ORDERS = 151  # At the end, to let the last ones ship.


def keys(count: int) -> Array:
    return np.arange(1, count + 1, dtype=np.int32)


def places(random: np.random.Generator, prefix: str, count: int) -> Columns:
    """A city is the first nine letters of its nation, and a digit."""
    cities = [
        (region, nation, f"{nation:<9.9}{digit}")
        for region, nations in REGIONS.items()
        for nation in nations
        for digit in range(10)
    ]
    chosen = np.array(cities, object)[random.integers(len(cities), size=count)]
    return {f"{prefix}_{name}": chosen[:, i] for i, name in enumerate(["region", "nation", "city"])}


def parts(random: np.random.Generator, count: int) -> Columns:
    brands = [
        (f"MFGR#{maker}", f"MFGR#{maker}{category}", f"MFGR#{maker}{category}{brand}")
        for maker in range(1, 6)
        for category in range(1, 6)
        for brand in range(1, 41)
    ]
    chosen = np.array(brands, object)[random.integers(len(brands), size=count)]
    names = ["p_mfgr", "p_category", "p_brand1"]
    return {"p_partkey": keys(count)} | {name: chosen[:, i] for i, name in enumerate(names)}


def dates() -> Columns:
    days = DAYS.tolist()
    numbers = {
        "d_datekey": [10_000 * day.year + 100 * day.month + day.day for day in days],
        "d_year": [day.year for day in days],
        "d_yearmonthnum": [100 * day.year + day.month for day in days],
        "d_weeknuminyear": [day.timetuple().tm_yday // 7 + 1 for day in days],
    }
    months = np.array([day.strftime("%b%Y") for day in days], object)
    return {name: np.array(each, np.int32) for name, each in numbers.items()} | {
        "d_yearmonth": months
    }


def line_orders(random: np.random.Generator, tables: dict[str, Columns], orders: int) -> Columns:
    """An order has one to seven lines, which share its customer and its date."""
    lines = random.integers(1, 8, size=orders)
    rows = int(lines.sum())

    def between(least: int, greatest: int) -> Array:
        return random.integers(least, greatest + 1, size=rows, dtype=np.int32)

    customers = tables["customer"]["c_custkey"]
    ordering = customers[customers % 3 != 0]
    part = between(1, len(tables["part"]["p_partkey"]))
    price = 90_000 + part // 10 % 20_001 + 100 * (part % 1000)
    quantity, discount = between(1, 50), between(0, 10)
    days = tables["date"]["d_datekey"][:-DAYS_WITHOUT_ORDERS]
    return {
        "lo_custkey": random.choice(ordering, orders).repeat(lines),
        "lo_partkey": part,
        "lo_suppkey": between(1, len(tables["supplier"]["s_suppkey"])),
        "lo_orderdate": random.choice(days, orders).repeat(lines),
        "lo_quantity": quantity,
        "lo_extendedprice": quantity * price,
        "lo_discount": discount,
        "lo_revenue": quantity * price * (100 - discount) // 100,
        "lo_supplycost": 6 * price // 10,
    }


def generate(scale: float) -> tuple[dict[str, Columns], Columns]:
    """The four dimensions, each with its key first, and `lineorder`."""
    random = np.random.default_rng(1)
    customers, suppliers = (max(250, int(count * scale)) for count in (30_000, 2000))
    part_scale = math.floor(1 + math.log2(scale)) if scale >= 1 else scale
    tables = {
        "customer": {"c_custkey": keys(customers)} | places(random, "c", customers),
        "supplier": {"s_suppkey": keys(suppliers)} | places(random, "s", suppliers),
        "part": parts(random, max(1000, int(200_000 * part_scale))),
        "date": dates(),
    }
    return tables, line_orders(random, tables, max(1000, int(1_500_000 * scale)))
