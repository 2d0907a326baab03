"""Writes the sample workbook. Every row is invented. Run: python resources/make_sample.py"""

from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np
import openpyxl
from openpyxl.styles import Font

ROWS = 3_000
FRAUD_SHARE = 0.04
SEED = 7
REGIONS = {
    "Leeds": "North",
    "York": "North",
    "Newcastle": "North",
    "Birmingham": "Midlands",
    "Leicester": "Midlands",
    "London": "South",
    "Brighton": "South",
    "Bristol": "West",
    "Exeter": "West",
}
EXCESS = {"Basic": 500, "Standard": 250, "Premium": 100}
COVER_SHARES = {"Basic": 0.35, "Standard": 0.45, "Premium": 0.2}
CAUSE_SHARES = {"Collision": 0.5, "Theft": 0.15, "Weather": 0.15, "Vandalism": 0.15, "Fire": 0.05}
BLANK_AGE_SHARE = 0.05
BLANK_WITNESSES_SHARE = 0.08
SUSPICION_WEIGHTS = {
    "new customer": 2.2,
    "earlier claims": 0.8,
    "log of parts cost": 1.4,
    "theft or fire": 1.5,
    "no police report": 1.3,
    "witnesses": -0.8,
}
SUSPICION_NOISE = 0.55  # Makes the classes overlap, as real ones do.
NEW_CUSTOMER_MONTHS = 9
HEADER_ROW = 3
# By the last word of the column's name.
NUMBER_FORMATS = {
    "date": "dd mmm yyyy",
    "cost": '"£"#,##0.00',
    "claimed": '"£"#,##0.00',
    "Excess": '"£"#,##0',
}


def draw(shares: dict[str, float], random: np.random.Generator) -> str:
    return str(random.choice(list(shares), p=list(shares.values())))


def invent_claim(number: int, random: np.random.Generator) -> tuple[dict[str, object], float]:
    """A claim, and how suspicious it is. The distributions only have to look plausible."""
    incident_date = date(2025, 1, 1) + timedelta(days=int(random.integers(365)))
    months_insured = int(random.gamma(shape=1.6, scale=22))
    days_to_report = int(random.gamma(shape=1.3, scale=5))
    city = str(random.choice(list(REGIONS)))
    cover = draw(COVER_SHARES, random)
    cause = draw(CAUSE_SHARES, random)
    theft_or_fire = cause in ("Theft", "Fire")
    police_chance = 0.7 if theft_or_fire else 0.4
    police_report = random.random() < police_chance
    parts_cost = round(float(random.lognormal(mean=6.8, sigma=0.7)), 2)
    labour_cost = 25.0 * int(random.gamma(shape=4, scale=5))
    earlier_claims = int(random.poisson(0.5))
    witnesses = int(random.poisson(0.9))
    driver_age = None
    if random.random() >= BLANK_AGE_SHARE:
        driver_age = int(18 + min(random.gamma(shape=3.5, scale=7), 70))
    witnesses_blank = random.random() < BLANK_WITNESSES_SHARE

    claim = {
        "Claim ID": f"CL-{number:05}",
        "Incident date": incident_date,
        "Report date": incident_date + timedelta(days=days_to_report),
        "City": city,
        "Region": REGIONS[city],
        "Cover": cover,
        "Excess": EXCESS[cover],
        "Cause": cause,
        "Driver age": driver_age,
        "Months insured": months_insured,
        "Earlier claims": earlier_claims,
        "Witnesses": None if witnesses_blank else witnesses,
        "Police report": "Yes" if police_report else "No",
        "Parts cost": parts_cost,
        "Labour cost": labour_cost,
        "Total claimed": round(parts_cost + labour_cost, 2),
    }
    features = {
        "new customer": months_insured < NEW_CUSTOMER_MONTHS,
        "earlier claims": earlier_claims,
        "log of parts cost": np.log(parts_cost),
        "theft or fire": theft_or_fire,
        "no police report": not police_report,
        "witnesses": witnesses,
    }
    suspicion = sum(weight * features[name] for name, weight in SUSPICION_WEIGHTS.items())
    return claim, float(suspicion + random.logistic(scale=SUSPICION_NOISE))


def main() -> None:
    random = np.random.default_rng(SEED)
    claims, suspicions = zip(*(invent_claim(number + 1, random) for number in range(ROWS)), strict=True)
    fraud_threshold = np.quantile(suspicions, 1 - FRAUD_SHARE)

    book = openpyxl.Workbook()
    book.properties.creator = "EvenSheet"
    book.properties.created = datetime(2027, 1, 1)
    sheet = book.active
    sheet.title = "Claims"
    sheet.append(["Invented motor insurance claims. No row describes a real person or event."])
    sheet.append([])
    sheet.append([*claims[0], "Fraud"])
    for claim, suspicion in zip(claims, suspicions, strict=True):
        sheet.append([*claim.values(), "Yes" if suspicion > fraud_threshold else "No"])
    for heading, *cells in sheet.iter_cols(min_row=HEADER_ROW):
        heading.font = Font(bold=True)
        sheet.column_dimensions[heading.column_letter].width = 15
        last_word = heading.value.split()[-1]
        for cell in cells:
            cell.number_format = NUMBER_FORMATS.get(last_word, "General")
    book.save(Path(__file__).with_name("Sample claims (invented).xlsx"))


if __name__ == "__main__":
    main()
