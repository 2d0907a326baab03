"""What a column's name says about it."""

import re
import unicodedata
from functools import lru_cache

POSTCODE = {"zip", "zipcode", "postcode", "postal", "postalcode", "plz", "pincode", "cep", "postleitzahl"}
CODE = POSTCODE | {"code", "sku", "mcc", "sic", "naics", "icd", "fips", "ean", "upc"}
KEY = {"id", "key", "uuid", "guid", "udi", "uid", "ref", "reference", "identifier", "mrn", "ssn", "iban"}
NUMBERED = {"no", "nr", "num", "number", "#"}
PARTY = {
    "customer", "cust", "client", "patient", "account", "acct", "user", "member", "subject", "person",
    "employee", "student", "policy", "card", "household", "subscriber", "borrower", "applicant",
    "participant", "kunde", "kunden",
}  # fmt: skip
"""Someone or something that several rows can be about."""
CONTACT = {"phone", "telephone", "mobile", "email", "surname"}
WHEN = {"date", "time", "timestamp", "day", "dt", "datum", "dob", "epoch", "ts", "at"}
QUANTITY = {
    "amount", "price", "income", "salary", "balance", "total", "cost", "value", "revenue", "sales", "age",
    "weight", "count", "score", "spend", "size", "area", "population", "duration", "year", "tenure",
}  # fmt: skip
OUTCOME = {
    "target", "class", "label", "outcome", "y", "churn", "churned", "fraud", "fraudulent", "default",
    "defaulted", "failure", "failed", "survived", "diagnosis", "attrition", "exited", "response", "result",
    "converted", "died", "death", "anomaly", "readmitted", "cancelled", "canceled",
}  # fmt: skip

_WITH_KEY_SUFFIX = re.compile(r"(?P<stem>.+?)(id|no|nr|number|nummer)")


def key_of(name: str) -> str:
    """Names match whatever their case or outer spaces."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


@lru_cache(maxsize=4096)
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


def names_a_key(name: str) -> bool:
    numbers_a_party = ends_in(name, NUMBERED) and mentions(name, PARTY)
    return ends_in(name, KEY) or starts_with(name, "id") or numbers_a_party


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
