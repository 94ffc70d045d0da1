from webstemma.collect.snapshots import COLLECTED_ARCHIVE

ORDERS = {}
if any(snapshot.collected for snapshot in STUDY.snapshots.values()):
    from webstemma.collect.jobs import plan_orders
    from webstemma.collect.record import has_work_left

    with plain_errors():
        ORDERS = plan_orders(STUDY.snapshots, WORKFLOW.is_dry_run)


rule collect:
    input:
        table_files("collect") if ORDERS else [],


rule fetch:
    """Crawl a snapshot, or pull it from a web archive, unless collected/ has it already."""
    input:
        # Pulls go oldest first, so that a later one can point to the bodies of those before it.
        previous=lambda w: expand(COLLECTED_ARCHIVE, snapshot=ORDERS[w.snapshot].earlier[-1:]),
    output:
        archive=COLLECTED_ARCHIVE,
    log:
        "results/logs/fetch/{snapshot}.log",
    localrule: True  # a cluster's compute nodes often have no network
    resources:
        **RESOURCES,
    params:
        call=call(
            "collect.jobs:collect_snapshot",
            order=lambda w: ORDERS[w.snapshot],
            redo=lambda w: has_work_left(w.snapshot, ORDERS[w.snapshot]),
        ),
    shell:
        LIVE_JOB


rule collected_table:
    """List the sites that answered, refused or failed."""
    input:
        archives=expand(COLLECTED_ARCHIVE, snapshot=ORDERS),
    output:
        tables=table_files("collect"),
    log:
        "results/logs/collected_table.log",
    resources:
        **RESOURCES,
    params:
        call=call("collect.jobs:write_outcomes", snapshots=list(ORDERS)),
    shell:
        JOB
