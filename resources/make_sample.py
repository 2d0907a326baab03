"""Writes the sample workbook. Every row is invented. Run: python resources/make_sample.py"""

from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np
import openpyxl
from openpyxl.styles import Font

ROWS = 3_000
FRAUD_SHARE = 0.04
REGIONS = {
    "Leeds": "North", "York": "North", "Newcastle": "North", "Birmingham": "Midlands", "Leicester": "Midlands",
    "London": "South", "Brighton": "South", "Bristol": "West", "Exeter": "West",
}  # fmt: skip
EXCESS = {"Basic": 500, "Standard": 250, "Premium": 100}
LOOKS = {"date": "dd mmm yyyy", "cost": '"£"#,##0.00', "claimed": '"£"#,##0.00', "Excess": '"£"#,##0'}


def invent_claim(number: int, random: np.random.Generator) -> tuple[dict[str, object], float]:
    """A claim, and how suspicious it is."""
    incident = date(2025, 1, 1) + timedelta(int(random.integers(365)))
    months, delay = int(random.gamma(1.6, 22)), int(random.gamma(1.3, 5))
    city, cover = str(random.choice(list(REGIONS))), str(random.choice(list(EXCESS), p=[0.35, 0.45, 0.2]))
    cause = str(
        random.choice(["Collision", "Theft", "Weather", "Vandalism", "Fire"], p=[0.5, 0.15, 0.15, 0.15, 0.05])
    )
    police = bool(random.random() < (0.7 if cause in ("Theft", "Fire") else 0.4))
    parts, labour = round(float(random.lognormal(6.8, 0.7)), 2), 25.0 * int(random.gamma(4, 5))
    earlier, witnesses = int(random.poisson(0.5)), int(random.poisson(0.9))
    claim = {
        "Claim ID": f"CL-{number:05}",
        "Incident date": incident,
        "Report date": incident + timedelta(delay),
        "City": city,
        "Region": REGIONS[city],
        "Cover": cover,
        "Excess": EXCESS[cover],
        "Cause": cause,
        "Driver age": None if random.random() < 0.05 else int(18 + min(random.gamma(3.5, 7), 70)),
        "Months insured": months,
        "Earlier claims": earlier,
        "Witnesses": None if random.random() < 0.08 else witnesses,
        "Police report": "Yes" if police else "No",
        "Parts cost": parts,
        "Labour cost": labour,
        "Total claimed": round(parts + labour, 2),
    }
    suspicion = (
        2.2 * (months < 9) + 0.8 * earlier + 1.4 * np.log(parts) + 1.5 * (cause in ("Theft", "Fire"))
        + 1.3 * (not police) - 0.8 * witnesses + random.logistic(0, 0.55)
    )  # fmt: skip
    return claim, float(suspicion)


def main() -> None:
    random = np.random.default_rng(7)
    claims, suspicions = zip(*(invent_claim(number + 1, random) for number in range(ROWS)), strict=True)
    line = np.quantile(suspicions, 1 - FRAUD_SHARE)
    book = openpyxl.Workbook()
    book.properties.creator, book.properties.created = "EvenSheet", datetime(2027, 1, 1)
    sheet = book.active
    sheet.title = "Claims"
    sheet.append(["Invented motor insurance claims. No row describes a real person or event."])
    sheet.append([])
    sheet.append([*claims[0], "Fraud"])
    for claim, suspicion in zip(claims, suspicions, strict=True):
        sheet.append([*claim.values(), "Yes" if suspicion > line else "No"])
    for heading, *cells in sheet.iter_cols(min_row=3):
        heading.font = Font(bold=True)
        sheet.column_dimensions[heading.column_letter].width = 15
        for cell in cells:
            cell.number_format = LOOKS.get(heading.value.split()[-1], "General")
    book.save(Path(__file__).with_name("Sample claims (invented).xlsx"))


if __name__ == "__main__":
    main()
