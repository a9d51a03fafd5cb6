"""A cell's value as a workbook's number format shows it (ECMA-376 part 1, 18.8.31), with English separators.

What is not understood raises ValueError, so that nothing is ever shown wrongly.
"""

import datetime
import functools
import locale
import re
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction
from operator import eq, ge, gt, le, lt, ne
from typing import NamedTuple

CellValue = str | float | datetime.date | datetime.time | datetime.timedelta

_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|(?P<padding>[_*].)|\[(?P<elapsed>h+|m+|s+)\]|\[(?P<bracket>[^\]]*)\]'
    r"|(?P<code>general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|[0#?.,%/@;])|(?P<plain>[^a-z])|(?P<unknown>.)",
    re.IGNORECASE | re.DOTALL,
)
_CONDITION = re.compile(r"(<=|>=|<>|<|>|=)(-?[\d.]+)")
_COLOUR = re.compile(r"black|blue|cyan|green|magenta|red|white|yellow|color ?\d+", re.IGNORECASE)
_COMPARE = {"<": lt, "<=": le, "=": eq, "<>": ne, ">=": ge, ">": gt}
_BLANKS = {"0": "0", "?": " ", "#": ""}  # What each digit's place shows where there is no digit.
_UNIT_S = {"h": 3600, "m": 60, "s": 1}


class _Token(NamedTuple):
    """`code` is in lower case, and empty for literal text."""

    code: str
    text: str


class _Section(NamedTuple):
    tokens: list[_Token]
    facts: dict[str, str]  # Its "condition" and its "language", if it has them.


def shown(value: CellValue, code: str) -> str:
    sections = _sections(code)
    if isinstance(value, str):
        tokens = sections[-1].tokens if len(sections) == 4 or _Token("@", "@") in sections[-1].tokens else None
        return value if tokens is None else "".join(value if token.code == "@" else token.text for token in tokens)
    if not isinstance(value, int | float):
        return _date(value, sections[0])
    number = Decimal(f"{value:.15g}")  # A spreadsheet keeps 15 digits, so that 2.675 rounds up.
    section, is_signed = _choose(
        [s for s in sections[:3] if len(sections) == 1 or _Token("@", "@") not in s.tokens], number
    )
    with localcontext(prec=700, rounding=ROUND_HALF_UP):
        text = _number(abs(number), section.tokens)
        is_zero = text == _number(Decimal(0), section.tokens)
    return "-" + text.lstrip() if number < 0 and is_signed and not is_zero else text


@functools.lru_cache(256)
def _sections(code: str) -> list[_Section]:
    sections = [_Section([], {})]
    for match in _TOKEN.finditer(code):
        (tokens, facts), kind = sections[-1], match.lastgroup or ""
        text = match[kind]
        if kind == "unknown":
            raise ValueError(text)
        if (kind, text) == ("code", ";"):
            sections.append(_Section([], {}))
        elif kind in ("code", "elapsed"):
            tokens.append(_Token(match[0].lower(), match[0]))
        elif kind == "bracket" and text.startswith("$"):
            currency, _, facts["language"] = text[1:].partition("-")
            tokens.append(_Token("", currency))
        elif kind == "bracket" and _CONDITION.fullmatch(text):
            facts["condition"] = text
        elif kind == "bracket" and not _COLOUR.fullmatch(text):
            raise ValueError(text)
        elif kind not in ("bracket", "padding"):
            tokens.append(_Token("", text))
    return sections


def _choose(sections: list[_Section], number: Decimal) -> tuple[_Section, bool]:
    """The section for a number, and whether a minus sign is left for us to add."""
    usual = (">0", "<0") if len(sections) == 3 else (">=0",)
    for section, default in zip(sections[:-1], usual, strict=False):
        found = _CONDITION.fullmatch(section.facts.get("condition", default))
        if found and _COMPARE[found[1]](number, bound := Decimal(found[2])):
            return section, not (found[1].startswith("<") and bound <= 0)
    return sections[-1], len(sections) == 1 or "condition" in sections[0].facts


def _number(number: Decimal, tokens: list[_Token]) -> str:
    codes = [token.code for token in tokens]
    if any(code[:1] in tuple("ymdhsa[") for code in codes):
        raise ValueError(number)  # It is outside the range of dates.
    number *= _ten_to(2 * codes.count("%"))
    if "general" in codes or "@" in codes:
        # How many digits a sheet shows depends on the column's width. A telephone number needs them all.
        return "".join(f"{float(number):.15g}" if token.code in ("general", "@") else token.text for token in tokens)
    if "/" in codes and codes[codes.index("/") - 1] in _BLANKS:
        return _fraction(number, tokens[: codes.index("/")], tokens[codes.index("/") + 1 :])
    if mark := next((at for at, code in enumerate(codes) if code in ("e+", "e-")), 0):
        return _scientific(number, tokens[:mark], tokens[mark], tokens[mark + 1 :])
    return _decimal(number, tokens)


def _decimal(number: Decimal, tokens: list[_Token]) -> str:
    """A comma between digits groups thousands, and one after them divides by a thousand."""
    kept: list[_Token] = []
    is_grouped = False
    for at, token in enumerate(tokens):
        if token.code != "," or not kept or kept[-1].code not in _BLANKS:
            kept.append(token)
        elif tokens[at + 1 :] and tokens[at + 1].code in _BLANKS:
            is_grouped = True
        else:
            number /= 1000
    point = next((at for at, token in enumerate(kept) if token.code == "."), len(kept))
    whole, _, decimals = f"{number:.{_places(kept[point:])}f}".partition(".")
    digits = iter(decimals.rstrip("0"))
    after = "".join(
        next(digits, _BLANKS[token.code]) if token.code in _BLANKS else token.text for token in kept[point:]
    )
    before = kept[:point] if _places(kept[:point]) or point == len(kept) else [*kept[:point], _Token("#", "#")]
    return _whole(int(whole), before, is_grouped=is_grouped) + after


def _ten_to(power: int) -> int:
    return int("1" + "0" * power)


def _places(tokens: list[_Token]) -> int:
    return sum(token.code in _BLANKS for token in tokens)


def _whole(number: int, tokens: list[_Token], *, is_grouped: bool = False) -> str:
    """Digits fill their places from the right, and the first place takes all that are left."""
    digits, parts, count, places = list(str(number or "")), [], 0, _places(tokens)
    for token in reversed(tokens):
        if token.code not in _BLANKS:
            parts.append(token.text)
            continue
        places -= 1
        for digit in [digits.pop() for _ in digits[: 1 if places else None]] or _BLANKS[token.code]:
            parts.append(digit + "," * (is_grouped and digit != " " and count > 0 and count % 3 == 0))
            count += 1
    return "".join(reversed(parts))


def _scientific(number: Decimal, mantissa: list[_Token], mark: _Token, exponent: list[_Token]) -> str:
    point = next((at for at, token in enumerate(mantissa) if token.code == "."), len(mantissa))
    step = max(_places(mantissa[:point]), 1)
    power = number.adjusted() // step * step if number else 0
    if Decimal(f"{number.scaleb(-power):.{_places(mantissa[point:])}f}") >= _ten_to(step):
        power += step
    sign = "-" if power < 0 else mark.code[1].strip("-")
    return _decimal(number.scaleb(-power), mantissa) + mark.text[0] + sign + _whole(abs(power), exponent)


def _fraction(number: Decimal, before: list[_Token], after: list[_Token]) -> str:
    start = max((at + 1 for at, token in enumerate(before) if token.code not in _BLANKS), default=0)
    below = re.match(r"([1-9]\d*)?([0#?]*)(.*)", "".join(token.text for token in after), re.DOTALL)
    assert below
    whole, rest = divmod(number, 1) if _places(before[:start]) else (Decimal(0), number)
    top, bottom = (
        (int(f"{rest * int(below[1]):.0f}"), int(below[1]))
        if below[1]
        else Fraction(rest).limit_denominator(_ten_to(len(below[2])) - 1).as_integer_ratio()
    )
    if _places(before[:start]) and top in (0, bottom):
        return (_decimal(whole + top // bottom, before[:start]).rstrip() or "0") + below[3]
    return f"{_decimal(whole, before[:start])}{top}/{bottom}{below[3]}"


def _date(value: datetime.date | datetime.time | datetime.timedelta, section: _Section) -> str:
    zero = datetime.datetime(1899, 12, 31)
    if isinstance(value, datetime.timedelta):
        value = zero + value
    elif isinstance(value, datetime.time):
        value = datetime.datetime.combine(zero, value)
    moment = value if isinstance(value, datetime.datetime) else datetime.datetime.combine(value, datetime.time())
    codes = [token.code for token in section.tokens]
    decimals = codes.count("0")
    moment += datetime.timedelta(seconds=0.5 / _ten_to(decimals))
    fields = [(at, code) for at, code in enumerate(codes) if code[:1].isalpha() or code[:1] == "["]
    letters = ["", *(code.lstrip("[")[0] for _, code in fields), ""]
    texts, fractions = [token.text for token in section.tokens], iter(f"{moment.microsecond:06}")
    for index, (at, code) in enumerate(fields):
        is_minutes = code in ("m", "mm") and (letters[index] == "h" or letters[index + 2] == "s")
        if code.startswith("["):
            if moment < zero:
                raise ValueError(value)
            texts[at] = f"{int((moment - zero).total_seconds()) // _UNIT_S[code[1]]:0{len(code) - 2}}"
        elif code in ("am/pm", "a/p"):
            texts[at] = ("AM/PM" if code == "am/pm" else texts[at]).split("/")[moment.hour >= 12]
        elif code[0] in "md" and len(code) > 2:
            texts[at] = _name(moment, code, section.facts.get("language", ""), has_day=bool({"d", "dd"} & {*codes}))
        elif code[0] == "y":
            texts[at] = f"{moment.year:04}"[-4 if len(code) > 2 else -2 :]
        elif code[0] in "mdhs":
            hour = (moment.hour - 1) % 12 + 1 if "a" in letters else moment.hour
            parts = {"m": moment.minute if is_minutes else moment.month, "d": moment.day, "h": hour, "s": moment.second}
            texts[at] = f"{parts[code[0]]:0{min(len(code), 2)}}"
        else:
            raise ValueError(code)
    return "".join(next(fractions, "0") if code == "0" else text for code, text in zip(codes, texts, strict=True))


def _name(date: datetime.date, code: str, tag: str, *, has_day: bool) -> str:
    """Of a month or a weekday, in the language that the format names, as `[$-407]` does German, or else in English."""
    from babel import UnknownLocaleError
    from babel.dates import format_date

    is_number = re.fullmatch("[0-9A-Fa-f]{1,8}", tag)
    if is_number and int(tag, 16) >> 16 not in (0, 1, 0x100, 0x101):
        raise ValueError(tag)  # Another calendar, or other digits.
    language = locale.windows_locale.get(int(tag, 16) & 0xFFFF) if is_number else f"-{tag}".partition("-x-")[0][1:]
    # Some languages inflect a month that follows its day.
    letter = "E" if code[0] == "d" else "M" if has_day else "L"
    try:
        return format_date(date, letter * min(len(code), 4 + (letter != "E")), (language or "en").replace("-", "_"))
    except UnknownLocaleError:
        raise ValueError(tag) from None
