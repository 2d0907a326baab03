"""What the window calls each role of a column, and what it means."""

LINEAGE = "The lineage is a table in every export that records where each row came from."

ROLES = {
    "predictor": "Predictor",
    "identifier": "Identifier",
    "ignored": "Carried along",
    "set-aside": "Set aside",
    "target": "Target",
}
MEANINGS = {
    "predictor": "A predictor is used to find similar rows and to predict the class.",
    "identifier": f"An identifier names a row. It is not used, and moves to the lineage when rows are made. {LINEAGE}",
    "ignored": "“Carried along” means that it is exported with its rows, but no model learns from it.",
    "set-aside": f"“Set aside” is for a column that gives the class away. It moves to the lineage. {LINEAGE}",
    "target": "The target is the column of classes.",
}
