"""The other columns of a table of documents, which `documents.fields` holds as JSON."""

import polars as pl


def field_names(documents: pl.LazyFrame) -> list[str]:
    """Return the names of the fields that any of these documents has."""
    # A quote within a value has a backslash before it, so only a name can match.
    names = pl.col("fields").str.extract_all(r'[{ ]"\w+": "').alias("name")
    found = documents.drop_nulls("fields").select(names).unique().collect(engine="streaming")
    return sorted({name[2:-4] for own in found["name"].to_list() for name in own})


def field(name: str) -> pl.Expr:
    return pl.col("fields").str.json_path_match(f"$['{name}']").alias(name)
