"""The script that an analyst's colleague would write: colleague.py IN OUT STRATEGY [fast]."""

import sys

import pandas as pd
from imblearn.combine import SMOTETomek
from imblearn.over_sampling import SMOTENC
from imblearn.under_sampling import EditedNearestNeighbours, NearMiss, TomekLinks
from sklearn.model_selection import train_test_split
from sklearn.neighbors import NearestNeighbors


def main(source, out, strategy, fast=False):
    is_workbook = source.endswith(".xlsx")
    frame = (
        pd.read_excel(source, engine="calamine" if fast else "openpyxl")
        if is_workbook
        else pd.read_csv(source)
    )
    training, test = train_test_split(frame, test_size=0.2, stratify=frame["class"], random_state=0)
    rows, labels = training.drop(columns="class"), training["class"]
    if "opened" in rows:
        rows["opened"] = (pd.to_datetime(rows["opened"]) - pd.Timestamp(0)).dt.days
        rows = rows.fillna(rows.median(numeric_only=True))
    else:
        # From 16 columns on, scikit-learn searches by brute force, which is several times faster here
        # than the tree that it picks for 15. The comparison should be with the script at its best.
        rows["padding"] = 0.0
    categories = [name for name in rows if name.startswith("kind")]
    sampler = {
        "smote": SMOTENC(categories, k_neighbors=NearestNeighbors(n_neighbors=6, n_jobs=-1), random_state=0),
        "tomek": TomekLinks(n_jobs=-1),
        "enn": EditedNearestNeighbours(n_jobs=-1),
        "nearmiss-2": NearMiss(version=2, n_jobs=-1),
        "smote-tomek": SMOTETomek(n_jobs=-1, random_state=0),
    }[strategy]
    rows, labels = sampler.fit_resample(rows, labels)
    if "opened" in rows:
        rows["opened"] = pd.to_datetime(rows["opened"], unit="D")
    rows = rows.drop(columns="padding", errors="ignore").assign(**{"class": labels})
    if is_workbook:
        with pd.ExcelWriter(out, engine="xlsxwriter" if fast else "openpyxl") as writer:
            rows.to_excel(writer, sheet_name="Balanced", index=False)
            test.to_excel(writer, sheet_name="Test", index=False)
    else:
        rows.to_csv(out, index=False)
        test.to_csv(out + ".test.csv", index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
