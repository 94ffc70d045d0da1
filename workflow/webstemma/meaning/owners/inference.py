"""Join the domains that claim the same sign into one owner, and write the `owners` table."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

import polars as pl

from webstemma.core.storage.store import Study
from webstemma.corpus.schemas import CAPTURES, DOCUMENTS
from webstemma.corpus.settings import OwnerInference, OwnerSign
from webstemma.meaning.owners.domains import domains_of, known_hosts
from webstemma.meaning.owners.signs import SKETCH_SIZE, owner_signs
from webstemma.meaning.schemas import OWNER_SIGNS, OWNER_WORDING, OWNERS
from webstemma.meaning.site_groups import read_site_groups
from webstemma.meaning.sketches import contained

_OWNER_HEADINGS = ["owners", "group", "publisher", "company", "organisation", "organization"]
_JOIN_COLUMNS = ("domain", "owner", "evidence", "joined_to", "sign", "url")

_RARE_DOMAINS, _SHARED_WORDING = 8, 0.3
"""A name that so few domains mention joins two of them, if one's legal page has this share of its
wording from the other's."""


def _keyed(signs: pl.DataFrame, settings: OwnerInference) -> pl.DataFrame:
    """The signs that are no third party's, each with the `key` that its holders share."""
    hosts, sign, kind = known_hosts(), pl.col("sign"), pl.col("kind")
    third_parties = [
        *("third_party_domains", "third_party_companies"),
        *("platforms", "delivery_networks", "shared_hosts"),
    ]
    # A name has the key of its .com domain, so that "Expedia, Inc." leads to expedia.com.
    is_name = kind.is_in(["company", "affiliate"])
    key = pl.when(is_name).then(sign.str.replace_all(" ", "") + ".com").otherwise(sign)
    return (
        signs.filter(
            kind.is_in(settings.owner_signs),
            ~sign.is_in([name for group in third_parties for name in hosts[group]]),
        )
        .with_columns(key=key)
        .with_columns(holders=pl.col("domain").n_unique().over("key"))
        .filter(pl.col("holders") <= settings.owner_domains)
        .sort(kind.cast(pl.Enum(get_args(OwnerSign))), "key", "domain", "sign")
    )


def _confirmed(signs: pl.DataFrame, wording: pl.LazyFrame) -> pl.DataFrame:
    """Rare names that two domains only mention, where their shared wording confirms the tie."""
    rare = signs.filter(pl.col("holders") <= _RARE_DOMAINS, pl.col("kind") != "analytics")
    # Any capitalised word passes for an affiliate, so it counts only as the name of a domain.
    named = rare.filter(pl.col("kind") != "affiliate")
    both = named.join(named.select("key", other="domain"), on="key", maintain_order="left_right")
    pairs = pl.concat([both, rare.with_columns(other="key")])
    pairs = pairs.filter(pl.col("domain") != pl.col("other"))
    one, other = pl.col("sketch"), pl.col("sketch_right")
    share = pl.max_horizontal(
        contained(one, other, SKETCH_SIZE), contained(other, one, SKETCH_SIZE)
    )
    alike = (
        pairs.lazy()
        .select("domain", "other")
        .unique()
        .join(wording, on="domain")
        .join(wording, left_on="other", right_on="domain")
        .filter(one.list.len() == SKETCH_SIZE, other.list.len() == SKETCH_SIZE)
        .filter(share >= _SHARED_WORDING)
        .select("domain", "other")
        .collect(engine="streaming")
    )
    confirmed = pairs.join(alike, on=["domain", "other"], how="semi", maintain_order="left")
    return confirmed.with_columns(key="other").select(signs.columns)


def _joins(claims: pl.DataFrame, ranked: list[str]) -> Iterator[tuple[str, ...]]:
    """Rows of `_JOIN_COLUMNS`. An owner is named after the first of its `ranked` domains."""
    domains = set(ranked)
    holders: dict[str, dict[str, tuple[str, str, str]]] = defaultdict(dict)
    for key, domain, *shown in claims.select("key", "domain", "kind", "sign", "url").iter_rows():
        if domain in domains and domain != key:
            holders[key].setdefault(domain, tuple(shown))
    keys = defaultdict(list)
    for key, own in holders.items():
        if key in domains:
            own[key] = next(iter(own.values()))
        for domain in own:
            keys[domain].append(key)
    seen = set()
    for owner in ranked:
        if owner in seen:
            continue
        seen.add(owner)
        group = [owner]
        for member in group:
            for key in keys[member]:
                for domain, (kind, sign, url) in holders.pop(key, {}).items():
                    if domain not in seen:
                        seen.add(domain)
                        group.append(domain)
                        yield domain, owner, kind, member, sign, url


def read_owners(file: str | None) -> dict[str, str]:
    return dict(read_site_groups(Path(file), "owner", _OWNER_HEADINGS).rows()) if file else {}


def _listed_owners(sites: pl.Series, file: str | None) -> pl.Series:
    """A site in the table stands for its subdomains too, unless they are listed themselves."""
    listed = read_owners(file)

    def owner(site: str) -> str | None:
        labels = site.split(".")
        names = (".".join(labels[start:]) for start in range(len(labels)))
        return next((listed[name] for name in names if name in listed), None)

    return pl.Series(map(owner, sites), dtype=pl.String)


def _by_standing(domains: set[str], signs: pl.DataFrame, before: pl.DataFrame) -> list[str]:
    """An owner keeps its name, or else is named after the domain that most others point to."""
    named = set(before.drop_nulls("joined_to")["owner"])
    pointing = signs.filter(pl.col("domain") != pl.col("key")).group_by("key")
    pointers = dict(pointing.agg(pl.n_unique("domain")).iter_rows())
    return sorted(domains, key=lambda name: (name not in named, -pointers.get(name, 0), name))


def _infer_owners(
    study: Study,
    snapshot: str,
    sites: pl.Series,
    before: pl.DataFrame,
    settings: OwnerInference,
    file: str | None,
) -> pl.DataFrame:
    """Each site's owner and the evidence. The sites in the researcher's `file` join no others."""
    rows = pl.DataFrame(
        {"site": sites, "domain": domains_of(sites), "listed": _listed_owners(sites, file)}
    )
    is_listed = pl.col("listed").is_not_null()
    is_shared = pl.col("site").is_in(list(known_hosts()["shared_hosts"]))
    free = set(rows.filter(~is_listed & ~is_shared)["domain"])
    signs, claimed = (
        _keyed(study.scan(OWNER_SIGNS, snapshot).collect(), settings),
        pl.col("claimed"),
    )
    # Most of the domains that name a supplier only mention it.
    claims = signs.filter(claimed, claimed.mean().over("kind", "key") >= 0.5)
    claims = pl.concat([claims, _confirmed(signs, study.scan(OWNER_WORDING, snapshot))])
    joins = pl.DataFrame(
        list(_joins(claims, _by_standing(free, signs, before))),
        dict.fromkeys(_JOIN_COLUMNS, pl.String),
        orient="row",
    )
    return (
        rows.with_columns(pl.when(~is_listed).then("domain"))
        .join(joins, on="domain", how="left")
        .with_columns(
            owner=pl.coalesce("listed", "owner", "domain"),
            evidence=pl.coalesce(
                pl.when(is_listed).then(pl.lit("listed")),
                pl.when(is_shared).then(pl.lit("shared_host")),
                "evidence",
                pl.lit("domain"),
            ),
        )
        .sort("owner", "site")
    )


def write_owners(
    study: Study,
    snapshot: str,
    previous: str | None,
    settings: OwnerInference,
    file: str | None,
    others: Sequence[str] = (),
) -> None:
    """Companies are bought and sold, so a domain's newest signs replace its earlier ones.

    The sites of the `others`, which are references or later snapshots, get an owner too.
    """
    captures = study.scan(CAPTURES, snapshot).filter(pl.col("status") < 400)
    sites = captures.select(pl.col("site").drop_nulls().unique()).collect()["site"]
    is_recrawled = pl.col("domain").is_in(domains_of(sites).implode())
    with (
        study.writer(OWNER_SIGNS, snapshot) as signs,
        study.writer(OWNER_WORDING, snapshot) as wording,
    ):
        writers = {OWNER_SIGNS: signs, OWNER_WORDING: wording}
        for table, rows in owner_signs(study, snapshot):
            writers[table].gather(rows)
        for table, name in itertools.product(writers, [previous] if previous else []):
            for rows in study.chunks(table, name):
                writers[table].gather(rows.filter(~is_recrawled))
    before = study.scan(OWNERS, previous).collect() if previous else OWNERS.empty()
    sites = pl.concat([sites, before["site"]]).unique()
    for name in others:
        more = study.scan(DOCUMENTS, name).select(pl.col("site").unique()).collect()["site"]
        sites = pl.concat([sites, more]).unique()
    owners = _infer_owners(study, snapshot, sites, before, settings, file)
    study.write(OWNERS, snapshot, owners.with_columns(snapshot=pl.lit(snapshot)))
