"""Splink on one of the generated tables, set up by hand for its columns: duplicates_peer.py KIND SOURCE OUT.

It learns with no labels, as Splink's tutorial does, and writes the `_line` and `_group` of each grouped row.
"""

import sys

import pandas as pd
import splink.comparison_library as compare
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

THRESHOLD = 0.95
FIRST_LINE_OF_DATA = 2

ADDRESS = [
    compare.JaroWinklerAtThresholds("street", [0.95, 0.88]),
    compare.ExactMatch("zip").configure(term_frequency_adjustments=True),
    compare.DamerauLevenshteinAtThresholds("phone", [1]),
]
# For each kind: how to compare, which pairs to compare, and the two sets of pairs to learn from.
SETUPS = {
    "people": {
        "comparisons": [
            compare.NameComparison("first_name"),
            compare.NameComparison("surname"),
            compare.DamerauLevenshteinAtThresholds("born", [1]),
            compare.DamerauLevenshteinAtThresholds("email", [2]),
            *ADDRESS,
        ],
        "blocks": [["first_name", "surname"], ["born"], ["email"], ["phone"], ["street"]],
        "training": ["email", "born"],
    },
    "companies": {
        "comparisons": [compare.JaroWinklerAtThresholds("name", [0.95, 0.88]), *ADDRESS],
        "blocks": [["name"], ["phone"], ["street"], ["zip", "sector"]],
        "training": ["phone", "street"],
    },
    "publications": {
        "comparisons": [
            compare.JaroWinklerAtThresholds("title", [0.95, 0.85]),
            compare.JaroWinklerAtThresholds("authors", [0.95, 0.85]),
            compare.JaroWinklerAtThresholds("venue", [0.97]),
            compare.ExactMatch("year"),
        ],
        "blocks": [["title"], ["authors"], ["substr(title, 1, 12)", "year"], ["substr(authors, 1, 12)", "year"]],
        "training": ["title", "authors"],
    },
}


def main(kind, source, output):
    setup = SETUPS[kind]
    table = pd.read_csv(source, dtype=str).apply(lambda column: column.str.lower())
    table["unique_id"] = table.index + FIRST_LINE_OF_DATA
    settings = SettingsCreator(
        link_type="dedupe_only",
        comparisons=setup["comparisons"],
        blocking_rules_to_generate_predictions=[block_on(*columns) for columns in setup["blocks"]],
    )
    linker = Linker(DuckDBAPI().register(table), settings)
    linker.training.estimate_probability_two_random_records_match([block_on(setup["training"][0])], recall=0.6)
    linker.training.estimate_u_using_random_sampling(max_pairs=1e6)
    for column in setup["training"]:
        linker.training.estimate_parameters_using_expectation_maximisation(block_on(column))
    pairs = linker.inference.predict(threshold_match_probability=THRESHOLD)
    clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, THRESHOLD).as_pandas_dataframe()
    members = clusters[clusters.duplicated("cluster_id", keep=False)]
    members[["unique_id", "cluster_id"]].set_axis(["_line", "_group"], axis="columns").to_csv(output, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
