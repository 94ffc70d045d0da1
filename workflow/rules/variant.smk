# The module that checking.smk loads for each variant: the stages behind the sensitivity table.


include: "common.smk"
include: "corpus.smk"
include: "genealogy.smk"
include: "provenance.smk"
include: "steps.smk"
