from webstemma.survey.schemas import CHANGES, COMPARED, DISCS, EQUALITY, FEATURED, MAP_FOLDER
from webstemma.survey.schemas import BY_SITE, CUMULATIVE, GROUPS, MOST_EARLIER, SURVEY, SURVEYED
from webstemma.survey.schemas import TURNOVER
from webstemma.survey.settings import Featuring, Topics

SECTORS_FILE = named_files(
    "survey.sectors",
    STUDY.survey.sectors,
    "survey.comparing.sectors:read_sectors",
    file=STUDY.survey.sectors,
)


@implied
def earlier_counts(wildcards):
    return [table.path(name) for table in CUMULATIVE for name in earlier(wildcards)[-MOST_EARLIER:]]


rule survey:
    input:
        [parts(table) for table in SURVEYED + COMPARED if table.public],
        table_files("survey"),
        figure_files("survey"),
        f"results/figures/{MAP_FOLDER}",
        table_files("sectors") if STUDY.survey.sectors else [],


rule site_measures:
    """Measure every site of a snapshot."""
    input:
        captures=CAPTURES.path(),
        payloads=own_payloads,
        documents=DOCUMENTS.path(),
        document_keys=DOCUMENT_KEYS.path(),
        links=LINKS.path(),
        base=from_base(DOCUMENTS, SURVEY, TURNOVER, GROUPS),
        counted=earlier_counts,
        steps=steps_of("site_measures"),
    output:
        **by_name(part, *SURVEYED),
    log:
        "results/logs/site_measures/{snapshot}.log",
    priority: early(2)
    resources:
        **RESOURCES,
    params:
        call=call(
            "survey.measuring.measures:write_survey",
            identity=IDENTITY,
            topics=only(Topics, STUDY.survey),
            base=base_of,
        ),
    shell:
        JOB


rule site_comparisons:
    """Compare sites over time and with each other, find their topics, and write the tables."""
    input:
        **by_name(parts, *BY_SITE, TURNOVER),
        steps=steps_of("site_comparisons"),
    output:
        **by_name(part, *COMPARED),
        tables=table_files("survey"),
    log:
        "results/logs/site_comparisons.log",
    priority: early(2)
    resources:
        **RESOURCES,
    params:
        call=call(
            "survey.comparing.comparisons:write_comparisons",
            snapshots=STUDY.names,
            featuring=only(Featuring, STUDY.survey),
            topics=only(Topics, STUDY.survey),
            synthetic=STUDY.synthetic,
        ),
    shell:
        JOB


rule sector_tables:
    """Count the sites of each sector, and test what depends on sector and size."""
    input:
        survey=parts(SURVEY),
        sectors=SECTORS_FILE,
    output:
        tables=table_files("sectors"),
    log:
        "results/logs/sector_tables.log",
    resources:
        **RESOURCES,
    params:
        call=call(
            "survey.sector_tables:write_tables",
            snapshots=STUDY.names,
            file=STUDY.survey.sectors,
            synthetic=STUDY.synthetic,
        ),
    shell:
        JOB


rule survey_figures:
    """The CyberGeo maps, lexical equality and the redesigns."""
    input:
        **by_name(parts, FEATURED, CHANGES, EQUALITY, DISCS),
    output:
        figures=figure_files("survey"),
        maps=directory(f"results/figures/{MAP_FOLDER}"),
    log:
        "results/logs/survey_figures.log",
    priority: early(2)
    resources:
        **RESOURCES,
    params:
        call=call(
            "survey.figures:draw_figures",
            snapshots=STUDY.names,
            style=STUDY.figures,
            synthetic=STUDY.synthetic,
        ),
    shell:
        JOB
