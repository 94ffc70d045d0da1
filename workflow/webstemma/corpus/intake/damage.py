"""The files that were not read to their end or in full, and how much of each was lost."""

import polars as pl

NAMED_FILES = 5


def damaged_files(ledger: pl.DataFrame) -> pl.DataFrame:
    """List the damaged files, worst first. Cut-off files lead, since their loss cannot be known."""
    unread = pl.col("unread_bytes")
    return (
        ledger.group_by("source")
        .agg(pl.first("snapshot"), pl.max("file_bytes"), unread.sum(), pl.any("cut_off"))
        .filter((unread > 0) | pl.col("cut_off"))
        .with_columns(percent_unread=(100 * unread / pl.col("file_bytes")).clip(0, 100))
        .sort("cut_off", "unread_bytes", "source", descending=[True, True, False])
        .select("snapshot", "source", "file_bytes", "unread_bytes", "percent_unread", "cut_off")
    )


def damage_sentences(files: pl.DataFrame) -> list[str]:
    sentences = []
    for file in files.head(NAMED_FILES).iter_rows(named=True):
        size, percent = _size(file["file_bytes"]), file["percent_unread"]
        share = f"{percent:.0f}%" if percent >= 1 else "under 1%"
        unread = f"{_size(file['unread_bytes'])} of its {size} ({share}) went unread"
        if file["cut_off"]:
            also = f" Of what is there, {unread}." if file["unread_bytes"] else ""
            sentences.append(
                f"{file['source']} is cut off after {size}. All that followed is missing and went "
                f"unread; the file does not tell how much that was.{also}"
            )
        else:
            sentences.append(f"{file['source']} is damaged: {unread}.")
    if len(rest := files[NAMED_FILES:]):
        sentences.append(
            f"Other files that are damaged or cut off: {len(rest):,}, with "
            f"{_size(int(rest['unread_bytes'].sum()))} unread. The table intake_damage lists them."
        )
    return sentences


def _size(size: int) -> str:
    for unit, scale in (("GB", 10**9), ("MB", 10**6), ("KB", 10**3)):
        if size >= scale:
            return f"{size / scale:,.1f} {unit}"
    return f"{size} bytes"
