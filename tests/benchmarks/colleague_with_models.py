"""The colleague's script for the whole job, scores included: colleague_with_models.py IN OUT."""

import sys

import pandas as pd
from imblearn.over_sampling import SMOTENC
from imblearn.pipeline import make_pipeline
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import average_precision_score, f1_score
from sklearn.model_selection import TunedThresholdClassifierCV, train_test_split
from sklearn.neighbors import NearestNeighbors


def main(source, out):
    frame = pd.read_csv(source)
    labels = frame.pop("class") == "yes"
    frame["opened"] = (pd.to_datetime(frame["opened"]) - pd.Timestamp(0)).dt.days
    categories = [name for name in frame if name.startswith("kind")]
    frame[categories] = frame[categories].apply(lambda column: column.factorize()[0])
    frame = frame.fillna(frame.median()).astype(float)
    rows, test_rows, labels, test_labels = train_test_split(
        frame, labels, test_size=0.2, stratify=labels, random_state=0
    )
    smote = SMOTENC(categories, k_neighbors=NearestNeighbors(n_neighbors=6, n_jobs=-1), random_state=0)
    balanced, balanced_labels = smote.fit_resample(rows, labels)
    balanced.assign(**{"class": balanced_labels}).to_csv(out, index=False)
    test_rows.assign(**{"class": test_labels}).to_csv(out + ".test.csv", index=False)

    booster = HistGradientBoostingClassifier(categorical_features=categories, random_state=0)
    for model in (booster, make_pipeline(smote, booster)):
        tuned = TunedThresholdClassifierCV(model, scoring="f1", cv=3).fit(rows, labels)
        f1 = f1_score(test_labels, tuned.predict(test_rows))
        pr_auc = average_precision_score(test_labels, tuned.predict_proba(test_rows)[:, 1])
        print(f"F1 {f1:.3f}, PR AUC {pr_auc:.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
