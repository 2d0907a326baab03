"""What a colleague would write to undersample a file that does not fit in memory: python chunked.py IN OUT.

It reads the file once. Every rare row is kept, with the common rows that have the lowest random keys so far.
"""

import sys

import numpy as np
import pandas as pd

CHUNK_ROWS = 1_000_000
COMMON_HELD = 100_000


def chunks(path):
    if not path.endswith(".parquet"):
        return pd.read_csv(path, chunksize=CHUNK_ROWS)
    import pyarrow.parquet as pq

    return (batch.to_pandas() for batch in pq.ParquetFile(path).iter_batches(CHUNK_ROWS))


if __name__ == "__main__":
    source, out = sys.argv[1:]
    random = np.random.default_rng(0)
    rare, common, cut_off = [], None, 1.0
    for chunk in chunks(source):
        is_rare = chunk["class"] == "yes"
        rare.append(chunk[is_rare])
        chunk["key"] = random.random(len(chunk))
        common = pd.concat([common, chunk[~is_rare & (chunk["key"] < cut_off)]]).nsmallest(COMMON_HELD, "key")
        cut_off = common["key"].max()
    rare = pd.concat(rare)
    balanced = pd.concat([rare, common.head(len(rare)).drop(columns="key")])
    (balanced.to_parquet if out.endswith(".parquet") else balanced.to_csv)(out, index=False)
