# In a large study, each step of a job has a rule of its own, with one job for each shard.
# The steps are declared beside the job's function; see webstemma/core/jobs/steps.py.

from webstemma.wiring.snakemake_internals import rules_in

for cut in CUT_JOBS if PLAN.shard_count({}) > 1 else ():
    whole = getattr(rules, cut.name)
    steps = list(cut.step_rules(whole.params.call, whole.log[0]))
    for step in steps:

        rule:
            name:
                step.name
            input:
                **{name: paths for name, paths in whole.input.items() if name != "steps"},
                earlier_steps=step.earlier_steps,
            output:
                temp(directory(step.output)),
            log:
                step.log,
            priority: early(4)
            resources:
                mem_mb=memory(weight=cut.weight),
                runtime=runtime(weight=cut.weight),
            params:
                call=step.call,
            shell:
                JOB

    # If the user of a module has left out a step, the job runs all its steps itself.
    cut.has_step_rules = all(rules_in(rules)[step.name].is_used for step in steps)
