"""Links to a replay of a capture."""

from pathlib import Path

import polars as pl
import yaml

from webstemma.core.errors import UserError


def replay_link(prefix: str, at: pl.Expr, url: pl.Expr) -> pl.Expr:
    """Build `PREFIX/TIMESTAMP/URL`, as the Wayback Machine and pywb read it, or null without a
    time."""
    timestamp = at.dt.strftime("%Y%m%d%H%M%S")
    return pl.concat_str(pl.lit(prefix.rstrip("/")), timestamp, url, separator="/")


def configured_prefix(study_folder: Path) -> str | None:
    """Read `replay_prefix` alone, since checking the whole config would take longer than a
    query."""
    file = study_folder / "config" / "config.yaml"
    try:
        prefix = yaml.load(file.read_bytes(), yaml.CBaseLoader).get("replay_prefix")
    except FileNotFoundError:
        return None
    except (yaml.YAMLError, AttributeError):
        raise UserError(f"{file} is not a valid config. See why: webstemma run DIR -n") from None
    return prefix if str(prefix).startswith(("http://", "https://")) else None
