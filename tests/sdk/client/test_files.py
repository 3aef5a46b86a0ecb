import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crazy8_sdk import ArenaError
from crazy8_sdk.client.files import check_shape, decode, read_toml
from support import capped

KEY = ".".join("a" * 200_000)


@pytest.mark.parametrize(
    ("data", "text", "encoding"),
    [
        (b"", "", "utf-8"),
        (b"\xef\xbb\xbf", "", "utf-8"),
        (b"\xff\xfe", "", "utf-8"),
        ("Zoë\r\n€\r".encode("utf-8-sig"), "Zoë\n€\n", "utf-8"),
        ("\ufeffZoë".encode("utf-16-le"), "Zoë", "utf-16-le"),
        ("\ufeffZoë".encode("utf-16-be"), "Zoë", "utf-16-be"),
        ("Zoë’s €".encode("cp1252"), "Zoë’s €", "cp1252"),  # noqa: RUF001
        (b"Zo\xeb\x81", "Zoë\x81", "iso8859-1"),
        (b'<?xml version="1.0" encoding="koi8-r"?>\xeb', '<?xml version="1.0" encoding="koi8-r"?>ë', "cp1252"),
    ],
)
def test_decoding_never_guesses(data, text, encoding, caplog):
    assert decode(data) == (text, encoding)
    assert not caplog.records


def test_toml_that_is_not_unicode_says_once_how_it_was_read(tmp_path, caplog):
    file = tmp_path / "cup.toml"
    file.write_text('name = "Puchar Łodzi"', encoding="utf-16")
    assert read_toml(file) == {"name": "Puchar Łodzi"} and not caplog.records
    file.write_text('name = "Puchar Łodzi"', encoding="cp1250")
    assert read_toml(file) == read_toml(file) == {"name": "Puchar £odzi"}
    [warning] = caplog.messages
    assert warning.startswith(f"{file} is not Unicode") and "(cp1252), which gives '£odzi'" in warning


def test_costly_toml_is_refused_before_it_is_parsed(tmp_path):
    cases = {
        "key": (f"x = 1\n{KEY} = 1", "limit of 32 parts (at line 2)"),
        "table": (f"[{KEY}]", "limit of 32 parts"),
        "inline": (f"x = {{ {KEY} = 1 }}", "limit of 32 parts"),
        "quoted parts": ("\"a\" . 'b'\t." * 50_000 + "c = 1", "limit of 32 parts"),
        "hard spaces": ("a\u00a0." * 50_000 + "c = 1", "limit of 32 parts"),
        "after strings": (f"a = '\\'\nb = \"\\\\\"\nc = '''\"'''''\n# \"\"\"\n{KEY} = 1", "32 parts (at line 5)"),
        "lists": ("x = " + "[" * 500_000, "limit of 32 levels"),
        "tables": ("x = " + "{a=" * 100_000, "limit of 32 levels"),
        "many tables": ("".join(f"[{n}{'.a' * 30}]\n" for n in range(15_000)), "limit of 50,000 keys and values"),
        "the most tables": ("".join(f"[{n}{'.a' * 30}]\n" for n in range(1600)), "accepted"),
        "decimal": ("x = " + "9" * 1_000_000, "limit of 1,000 characters"),
        "hexadecimal": ("x = 0x" + "f" * 1_000_000, "limit of 1,000 characters"),
        "open string": ('x = "' + '\\"' * 500_000, "not valid TOML"),
        "quotes": ("x = " + "\"'" * 500_000, "not valid TOML"),
        "blank lines": ("\n" * 1_000_000, "accepted"),
        "large": ("#" * 2_000_000, "limit of 1 MB"),
    }
    for case, (text, _) in cases.items():
        (tmp_path / case).write_text(text, encoding="utf-8")
    found = capped.outcomes(tmp_path, "from crazy8_sdk.client.files import read_toml", "read_toml(Path(case))", cases)
    assert not capped.misses(found, {case: words for case, (_, words) in cases.items()})


def test_the_largest_tournament_is_within_the_limits(tmp_path):
    bots = ", ".join(f'"../a.b/[{n}].v1.2.py"' for n in range(500))
    counts = ", ".join(f'"{rank}" = 2' for rank in "A23456789TJQK")
    rules = "".join(f"rules.v{n}.sweep.s{k} = [{{ {counts} }}]\n" for n in range(128) for k in range(10))
    (tmp_path / "cup.toml").write_text(f"# {'.[' * 5000}\nbots = [{bots}]\nweights = [{'0.5, ' * 99}]\n{rules}")
    assert len(read_toml(tmp_path / "cup.toml")["rules"]) == 128


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.sampled_from(['"', "'", '"""', "'''"]), st.lists(st.sampled_from([*"\"'\\#\na", "." * 40]), max_size=6))
def test_strings_end_where_the_parser_ends_them(quote, parts):
    text = f"x = {quote}{''.join(parts)}{quote}\n"
    try:
        tomllib.loads(text)
    except ValueError:
        return
    check_shape(text, "it")
    with pytest.raises(ArenaError, match="32 parts"):
        check_shape(text + "a." * 32 + "a = 1", "it")
