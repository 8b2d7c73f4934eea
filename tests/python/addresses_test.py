"""Addresses, networks and UUIDs, against Python's own modules for them."""

import ipaddress
import random
import uuid

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import texeldb

MAPPED = 0xFFFF << 32


@pytest.fixture(params=["host", "opencl"])
def opened(request):
    return lambda *tables: texeldb.open(
        texeldb.pack(*tables), device=request.param, storage="buffer"
    )


def number(address):
    return int(address) + (MAPPED if address.version == 4 else 0)


def address(value):
    full = ipaddress.IPv6Address(value % 2**128)
    return full.ipv4_mapped or full


def random_networks(rng, count):
    """Many lie within earlier ones, and some at the ends of the line and around IPv4."""
    seeds = [0, 2**128 - 1, MAPPED - 1, MAPPED + 2**32, 1 << 64, 1 << 96]
    seeds += [MAPPED + rng.getrandbits(32) for _ in range(12)]
    seeds += [rng.getrandbits(128) for _ in range(12)]
    networks = {}
    while len(networks) < count:
        inside = address(rng.choice(seeds) ^ rng.getrandbits(rng.choice([3, 12, 24, 70])))
        bits = rng.randint(inside.max_prefixlen // 8, inside.max_prefixlen)
        network = ipaddress.ip_network((inside, bits), strict=False)
        networks[number(network[0]), number(network[-1])] = network
    return networks


def around(bounds):
    return sorted({(end + step) % 2**128 for pair in bounds for end in pair for step in (-1, 0, 1)})


def narrowest(bounds, x):
    holders = [(high - low, row) for row, (low, high) in enumerate(bounds) if low <= x <= high]
    return min(holders)[1] if holders else None


@pytest.mark.parametrize("seed", range(3))
def test_the_longest_prefix_wins(opened, seed):
    networks = random_networks(random.Random(seed), 300)
    table = opened(texeldb.table({"net": list(networks.values())}, cidr="net")).table()
    sought = around(networks)
    result = table.lookup([str(address(x)) for x in sought])
    rows = [narrowest(networks, x) for x in sought]
    assert None in rows
    listed = list(networks.values())
    assert result["net"].tolist() == [None if row is None else str(listed[row]) for row in rows]
    last = [None if row is None else str(address(number(listed[row][-1]))) for row in rows]
    assert result["net_last"].tolist() == last


def test_single_hosts_may_crowd_neighbouring_subnets(opened):
    rng = random.Random(5)
    first = 0x20010DB8 << 96
    hosts = {
        first + (subnet << 64) + rng.getrandbits(rng.choice([10, 64]))
        for subnet, count in [(0, 1), (1, 7), (2, 700), (3, 2), (5, 40), (1 << 20, 9)]
        for _ in range(count)
    }
    bounds = [(first, first + 2**96 - 1), *((host, host) for host in sorted(hosts))]
    networks = ["2001:db8::/32", *(f"{address(host)}/128" for host in sorted(hosts))]
    table = opened(texeldb.table({"net": networks}, cidr="net")).table()
    sought = around(bounds) + [first + (subnet << 64) for subnet in range(7)]
    rows = table.lookup([address(x) for x in sought], row_numbers=True).row_numbers
    assert rows.tolist() == [narrowest(bounds, x) for x in sought]


def test_ranges_that_cross_go_by_their_true_width(opened):
    rng = random.Random(4)
    points = around(random_networks(rng, 40))
    bounds = [tuple(sorted(rng.sample(points, 2))) for _ in range(80)]
    bounds = [(low, high) for low, high in bounds if low != MAPPED]
    columns = {name: [address(pair[i]) for pair in bounds] for i, name in enumerate(["lo", "hi"])}
    table = opened(texeldb.table(columns, range=("lo", "hi"), overlap="narrowest")).table()
    sought = around(bounds)
    rows = table.lookup([address(x) for x in sought], row_numbers=True).row_numbers
    assert rows.tolist() == [narrowest(bounds, x) for x in sought]


def test_every_form_of_an_address_is_the_same_query(opened):
    routes = {"net": ["10.0.0.0/8", "10.1.0.0/255.255.0.0", "2001:db8::/32"], "n": [1, 2, 3]}
    table = opened(texeldb.table(routes, cidr="net")).table()
    four = ipaddress.ip_address("10.1.2.3")
    for form in (four, str(four), "::FFFF:10.1.2.3", "::ffff:a01:203", int(four), number(four)):
        assert table.get(form)["n"] == 2
    assert table.get(int(ipaddress.ip_address("2001:db8::1")))["n"] == 3
    integers = np.array([int(four), -1, 10 << 24, 1 << 40])
    assert table.lookup(integers)["n"].tolist() == [2, None, 1, None]
    packed = np.frombuffer(number(four).to_bytes(16) + bytes(16), np.uint8).reshape(2, 16)
    assert table.lookup(packed)["n"].tolist() == [2, None]
    assert table.lookup(["", None, "10.9.9.9"])["n"].tolist() == [None, None, 1]
    assert table.reduce([["10.0.0.1", "2001:db8::"], ["8.8.8.8"]])["n"].tolist() == [4, 0]
    with pytest.raises(texeldb.DataError, match=r"row 1: '10\.1\.2' is not an IP address"):
        table.lookup(["10.0.0.1", "10.1.2"])


def test_addresses_stay_on_the_device():
    routes = texeldb.table({"net": ["10.0.0.0/8", "2001:db8::/32"], "n": [1, 3]}, cidr="net")
    table = texeldb.open(routes, device="opencl").table()
    first = table.lookup(table.database.upload(np.array([10 << 24, 5], np.uint32)))
    again = table.lookup(first["net_last"]).download()
    assert again["net_first"].tolist() == ["10.0.0.0", None]


def test_addresses_print_as_python_prints_them():
    rng = random.Random(5)
    groups = [[rng.choice([0, 0, 1, 0xABC, 0xFFFF]) for _ in range(8)] for _ in range(2000)]
    given = [ipaddress.IPv6Address(":".join(f"{x:x}" for x in each)) for each in groups]
    table = texeldb.table({"a": [each.exploded.upper() for each in given]}, type={"a": "ip"})
    printed = texeldb.open(table, device="host").table().lookup(range(len(given)))
    expected = [str(each.ipv4_mapped or each) for each in given]
    assert printed["a"].tolist() == printed.to_pandas()["a"].tolist() == expected
    assert printed.to_arrow()["a"].to_pylist() == expected


def test_keys_of_128_bits_need_no_dictionary(opened):
    rng = random.Random(6)
    ids = [uuid.UUID(int=rng.getrandbits(128)) for _ in range(500)]
    hosts = [address(rng.choice([MAPPED, 1 << 127]) + row % 7) for row in range(500)]
    db = opened(
        texeldb.table({"id": ids, "n": range(500)}, name="users", key="id"),
        texeldb.table(
            {"h": hosts, "id": ids, "t": range(500)}, name="seen", key=["h", "id"], asof="t"
        ),
        texeldb.table({"id": ids[:1] * 2, "x": [0, 2], "y": [1, 5]}, name="f", key="id", axes="x"),
    )
    near = [uuid.UUID(int=ids[0].int ^ 1 << bit) for bit in range(128)]
    assert db.table("users").lookup(ids + near)["n"].tolist() == [*range(500), *[None] * 128]
    assert db.table("users").get("{" + str(ids[7]).upper() + "}") == {"n": 7}
    assert db.table("seen").lookup(hosts, ids, 2)["t"].tolist() == [0, 1, 2, *[None] * 497]
    assert db.table("f").lookup(ids[:2], 1)["y"].tolist() == [3, None]
    assert db.pack["users"].columns["id"] == "uuid"


@pytest.mark.parametrize(
    ("networks", "message"),
    [
        (["10.0.0.1/8"], r"row 0.*bits set beyond its prefix; that network starts at 10\.0\.0\.0"),
        (["10.0.0.0/8", "10.0.0.0/33"], "row 1.*is not a network"),
        (["10.0.0.0/255.0.255.0"], "is not a network"),
        (["::/", "5/8"], "is not a network"),
        (["10.0.0.0/8", "::ffff:10.0.0.0/104"], "row 0 and row 1 both have the network"),
    ],
)
def test_a_doubtful_network_is_refused(networks, message):
    with pytest.raises(texeldb.DataError, match=message):
        texeldb.table({"net": networks}, cidr="net")


@pytest.mark.parametrize(("rule", "winner"), [("first", 1), ("last", 2)])
def test_a_rule_chooses_between_equal_networks(rule, winner):
    table = texeldb.table({"net": ["::/0", "::/0"], "n": [1, 2]}, cidr="net", duplicates=rule)
    assert texeldb.open(table, device="host").table().get("1.2.3.4")["n"] == winner


def test_sql_joins_compares_and_orders_addresses(opened):
    routes = {"net": ["2001:db8::/32", "10.0.0.0/8", "9.0.0.0/8"], "n": [3, 1, 2]}
    db = opened(texeldb.table(routes, name="r", cidr="net"))
    texts = ["10.2.3.4", None, "2001:DB8::7", "11.0.0.0", "9.9.9.9", "10.0.0.0"]
    objects = [each and ipaddress.ip_address(each) for each in texts]
    join = "FROM input LEFT JOIN r ON src BETWEEN net_first AND net_last"
    for sources in (texts, objects):
        log = pd.DataFrame({"src": pd.Series(sources, dtype=object)})
        assert db.query(f"SELECT n {join}", log)["n"].tolist() == [1, None, 3, None, 2, 1]
        firsts = db.query(f"SELECT DISTINCT net_first {join} ORDER BY 1", log)["net_first"]
        assert firsts.tolist() == ["9.0.0.0", "10.0.0.0", "2001:db8::", None]
        counts = db.query(
            f"SELECT count(net_last) AS c {join} WHERE net_first > ?", log, ["9.0.0.0"]
        )
        assert counts["c"].tolist() == [3]
    chosen = db.query(
        "SELECT src FROM input WHERE src IS NULL OR src IN ('::ffff:9.9.9.9', '::1')", log
    )
    assert chosen["src"].tolist() == [None, "9.9.9.9"]
    assert db.query(f"SELECT n {join}", {"src": [9 << 24, -1]})["n"].tolist() == [2, None]
    with pytest.raises(texeldb.Error, match="row 0: 'x' is not an IP address"):
        db.query(f"SELECT n {join}", {"src": ["x"]})
    with pytest.raises(texeldb.Error, match=r"row 3: 'x\\x00y' is not an IP address"):
        list(db.stream(f"SELECT n {join}", [{"src": ["::1", "::2"]}, {"src": ["::3", "x\0y"]}]))
    with pytest.raises(texeldb.Error, match="ip cannot be computed with"):
        db.query("SELECT src + 1 FROM input", log)


@pytest.mark.parametrize("kind", [address, lambda n: uuid.UUID(int=n)])
def test_sql_groups_by_them(opened, kind):
    rng = random.Random(9)
    halves = [0, 1, 2**63, 2**64 - 1, *(rng.getrandbits(64) for _ in range(3))]
    numbers = [rng.choice(halves) << 64 | rng.choice(halves) for _ in range(500)]
    ids = [kind(n) for n in sorted(set(numbers))]
    db = opened(texeldb.table({"id": ids[1:], "n": range(1, len(ids))}, name="t", key="id"))
    log = {"k": [kind(n) for n in numbers]}
    counts = [numbers.count(n) for n in sorted(set(numbers))]
    own = db.query("SELECT k, count(*) AS c FROM input GROUP BY k ORDER BY k", log)
    assert (own["k"].tolist(), own["c"].tolist()) == (list(map(str, ids)), counts)
    joined = db.query(
        "SELECT n, id, count(*) AS c FROM input LEFT JOIN t ON k = id GROUP BY ALL "
        "HAVING id IS NULL OR id <> ? ORDER BY id",
        log,
        [str(ids[1])],
    )
    assert joined["id"].tolist() == [*map(str, ids[2:]), None]
    assert joined["n"].tolist() == [*range(2, len(ids)), None]
    assert joined["c"].tolist() == [*counts[2:], counts[0]]
    assert len(db.query("SELECT k FROM input WHERE k IS NULL GROUP BY k", log)["k"]) == 0


def test_strings_are_ordered_as_addresses_beside_an_ipv6_one(opened):
    db = opened(texeldb.table({"n": [1]}))
    log = {"a": ["2001:db8::9", "2001:db8::10", "10.0.0.1"]}
    chosen = db.query("SELECT a FROM input WHERE a BETWEEN '2001:db8::1' AND '2001:db8::f'", log)
    assert chosen["a"].tolist() == ["2001:db8::9"]


def test_a_frame_gives_the_address_by_its_name_and_may_have_gaps(opened):
    table = opened(texeldb.table({"net": ["10.0.0.0/8", "0.0.0.0/8"], "n": [1, 2]}, cidr="net"))
    log = pd.DataFrame({"value": [5, 5], "client_ip": [10 << 24, None]})
    assert table.table().lookup(log)["n"].tolist() == [1, None]
    with pytest.raises(texeldb.DataError, match=r"'1\.5' is not an IP address"):
        table.table().lookup([1.5])


def test_half_open_ranges_of_numbers_may_end_after_the_last_ipv4(opened):
    for first in (0, 9 << 24):
        ranges = {"a": [first], "b": [2**32]}
        table = texeldb.table(ranges, range=("a", "b"), half_open=True, type={"a": "ip", "b": "ip"})
        found = opened(table).table().lookup(["255.255.255.255", "::1", "::1:0:0:0"])
        assert found["a"].tolist() == [str(ipaddress.IPv4Address(first)), None, None]


def test_arrow_keeps_uuids_as_sixteen_bytes(opened):
    ids = [uuid.UUID(int=n << 100) for n in range(3)]
    stored = pa.array([each.bytes for each in ids], pa.binary(16))
    table = opened(texeldb.table(pa.table({"id": stored, "n": [0, 1, 2]}), key="id")).table()
    assert table.lookup(ids[::-1])["n"].tolist() == [2, 1, 0]
    assert table.lookup(stored[1:])["n"].tolist() == [1, 2]
