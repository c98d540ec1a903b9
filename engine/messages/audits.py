"""Messages about the audit and its verdicts."""

MESSAGES = {
    "audit_size_twice": "--audit-per-sheet takes the place of --audit. Give only one of them.",
    "audit_too_large": "The audit would have {count} points, and the limit is {limit}. Ask for fewer points.",
    "sheet_audit_too_small": "{count} points are too few to cover every class of a sheet. Raise --audit-per-sheet to "
    "{needed} or more.",
    "audit_design_kept": "The audit is stratified by class alone, as that of {path} is, so that its answers still "
    "count.",
    "audit_count_missing": "Say how many points to add, as in --add 100. The report advises a number.",
    "audit_sheets_twice": "--sheet names the sheets that get the points, and --undecided finds them. Give only one.",
    "audit_unknown_sheet": "{path} has no sheet called '{value}'. Its sheets are: {choices}.",
    "no_undecided_sheets": "No sheet of {path} is undecided against a target of {target}, so no point was added. A "
    "sheet has a verdict once all its points are answered. Check --target, or name a sheet with --sheet.",
    "audit_exhausted": "Only {left} pixels of {path} are left to audit there, so {count} points cannot be added. Ask "
    "for fewer.",
    "audit_risk_changed": "The audit of {queue} is stratified by the risk in {path}, which is missing or has changed. "
    "Put the original raster back to add points.",
    "audit_strata_changed": "{path} no longer has the pixels that the audit's strata were made from. Put the original "
    "rasters back, and try again.",
    "audit_points_clash": "Audit points were added to separate copies of {path}, by {first} and by {second}, and the "
    "journals were then joined. Only those of {first} count, and an answer that may be about either place counts as "
    "unsure. Add points in one shared folder.",
    "bad_added_points": "The audit points that {reviewer} added to {path} cannot be read. Restore that reviewer's "
    "journal from a backup.",
    "class_target": "'{value}' is not a class's target. Write a class and an accuracy from 0.01 to 0.9999, as in "
    "Building=0.9, and name each class once.",
}
