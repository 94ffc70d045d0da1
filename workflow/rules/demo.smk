from webstemma.collect.snapshots import DEMO_ARCHIVE, DEMO_SNAPSHOTS
from webstemma.search.settings import DEMO_LOG


rule demo:
    input:
        [DEMO_ARCHIVE.format(number=s.demo) for s in STUDY.snapshots.values() if s.demo],


rule demo_web:
    """Write the synthetic web, and the truth that is planted in it."""
    output:
        archives=expand(DEMO_ARCHIVE, number=range(1, DEMO_SNAPSHOTS + 1)),
        truth=expand(
            "results/demo/planted_{truth}.csv", truth=["relations", "components", "passages"]
        ),
    log:
        "results/logs/demo_web.log",
    resources:
        **RESOURCES,
    params:
        call=call("demo.write:write_demo"),
    shell:
        JOB


rule demo_log:
    """Write a synthetic log, in which the pages that other sites copy are sought more often."""
    output:
        queries=DEMO_LOG,
    log:
        "results/logs/demo_log/{number}.log",
    resources:
        **RESOURCES,
    params:
        call=call("demo.log:write_log"),
    shell:
        JOB
