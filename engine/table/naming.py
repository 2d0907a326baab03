"""What a column's name says about it."""

import re
import unicodedata
from functools import lru_cache

from .. import limits

POSTCODE = {"zip", "zipcode", "postcode", "postal", "postalcode", "plz", "pincode", "cep", "postleitzahl"}
CODE = POSTCODE | {"code", "sku", "mcc", "sic", "naics", "icd", "fips", "ean", "upc"}
KEY = {"id", "key", "uuid", "guid", "udi", "uid", "ref", "reference", "identifier", "mrn", "ssn", "iban"}
NUMBERED = {"no", "nr", "num", "number", "#"}
DEAL = {"contract", "loan", "claim", "order", "invoice"}
"""Alone over numbers, these name an amount."""
HOLDING = DEAL | {"account", "acct", "policy", "card", "subject"}
"""Alone, these name a kind of thing as often as one party's own."""
PARTY = HOLDING | {
    "customer", "cust", "client", "patient", "user", "member", "person", "employee", "student", "household",
    "subscriber", "borrower", "applicant", "participant", "respondent", "holder", "cardholder", "policyholder",
    "donor", "guest", "visitor", "buyer", "kunde", "kunden",
}  # fmt: skip
"""Someone or something that several rows can be about."""
CONTACT = {"phone", "telephone", "mobile", "email", "surname"}
WHEN = {"date", "time", "timestamp", "day", "dt", "datum", "dob", "epoch", "ts", "at"}
QUANTITY = {
    "amount", "price", "income", "salary", "balance", "total", "cost", "value", "revenue", "sales", "age",
    "weight", "count", "score", "spend", "size", "area", "population", "duration", "year", "tenure",
}  # fmt: skip
ORDINAL = {
    "week", "weekday", "hour", "level", "stage", "step", "month", "quarter", "visit", "sequence", "seq",
    "attempt", "round", "total",
}  # fmt: skip
"""Before "number", these count or order rows, and name no key."""
WEIGHT = {"weight", "weights", "wt", "wgt"}
OUTCOME = {"class", "y", "status", "response", "result", "decision", "flag", "event", "case"}
"""These name an outcome when they stand alone, and only hint at one in a longer name."""
EVENT = {
    "target", "label", "outcome", "churn", "churned", "fraud", "fraudulent", "default", "defaulted", "failure",
    "failed", "survived", "diagnosis", "attrition", "exited", "converted", "died", "dead", "death", "anomaly",
    "readmitted", "cancelled", "canceled",
}  # fmt: skip
TRAIT = {
    "sex", "gender", "male", "female", "race", "ethnicity", "marital", "married", "education", "age", "region",
    "country", "state", "city", "month", "year", "weekday", "reason", "split", "fold",
}  # fmt: skip
"""What describes a row, and is hardly ever the thing to predict."""
ROW_WEIGHT = {"sample", "sampling", "survey", "case", "row", "class", "design", "instance", "final", "obs"}
"""With "weight", these name a weight of rows and not of a thing."""

_WITH_KEY_SUFFIX = re.compile(r"(?P<stem>.+?)(id|no|nr|num|number|nummer|key|ref)")


def key_of(name: str) -> str:
    """Names match whatever their case or outer spaces."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


@lru_cache(maxsize=limits.COLUMNS)
def words_of(name: str) -> tuple[str, ...]:
    """The words of a name in lower case: `CustomerID`, `customer_id` and `customerno` give the same two."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    words: list[str] = []
    for word in re.findall(r"[^\W\d_]+|#", spaced.casefold()):
        compound = _WITH_KEY_SUFFIX.fullmatch(word)
        if compound and compound["stem"] in PARTY:
            words += [compound["stem"], "id"]
        else:
            words.append(word)
    return tuple(words)


def mentions(name: str, vocabulary: set[str]) -> bool:
    return not vocabulary.isdisjoint(words_of(name))


def starts_with(name: str, word: str) -> bool:
    return words_of(name)[:1] == (word,)


def ends_in(name: str, vocabulary: set[str]) -> bool:
    return not vocabulary.isdisjoint(words_of(name)[-1:])


def _last_two_words(name: str) -> tuple[str, ...]:
    """Empty where the name has fewer."""
    return ("", "", *words_of(name))[-2:]


def names_a_key(name: str) -> bool:
    """Like "store id" or "machine no", and unlike "calls num" or "week number", which are quantities."""
    if ends_in(name, KEY) or starts_with(name, "id"):
        return True
    numbered, last = _last_two_words(name)
    is_plural = numbered.endswith("s") and not numbered.endswith(("ss", "us"))
    return last in NUMBERED and bool(numbered) and not is_plural and numbered not in WHEN | QUANTITY | ORDINAL


def names_a_party(name: str) -> bool:
    """Like "id", "customer" or "credit card number", and unlike "customer segment id"."""
    words = words_of(name)
    about = [word for word in words if word not in KEY | NUMBERED | {"name", "code"}]
    if not about:
        return bool(words) and "code" not in words
    return about[-1] in PARTY and (len(about) < len(words) or set(about) <= PARTY)


def names_a_row_weight(name: str) -> bool:
    before, last = _last_two_words(name)
    return last in ("fnlwgt", "pweight", "ipw") or (last in WEIGHT and before in ROW_WEIGHT)


def names_a_code(name: str) -> bool:
    return ends_in(name, CODE) or (mentions(name, POSTCODE) and not mentions(name, QUANTITY))


def unused(name: str, taken: set[str]) -> str:
    """`name`, numbered if need be. `taken` holds keys, and gains this one."""
    candidate = name
    number = 1
    while key_of(candidate) in taken:
        number += 1
        candidate = f"{name}_{number}"
    taken.add(key_of(candidate))
    return candidate
