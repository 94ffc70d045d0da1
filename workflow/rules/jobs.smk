# What applies to all jobs: the rules of their steps, and the check of their fingerprints.

from webstemma.wiring.run import RUN
from webstemma.wiring.snakemake_internals import rules_in


include: "steps.smk"


RUN.watch(
    WORKFLOW,
    rules_in(rules).values(),
    results=RESULTS,
    # The ZIP file is made only on request, and then stays for as long as it is current.
    targets=[
        str(path) for path in (*rules.all.input, *rules.report_zip.output) if isinstance(path, str)
    ],
    exhibits=[
        WORKFLOW.prefixed(file)
        for section in catalogue()
        for file in (*table_files(section), *figure_files(section))
    ],
    named_files=NAMED_FILES,
    memory=STUDY.memory,
    config=STUDY.model_dump(mode="json", exclude={"custom"}),
)
