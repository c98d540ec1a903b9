"""Messages about dividing a review among people, a team lead's changes, and concerns about a reviewer's work."""

MESSAGES = {
    "assign_needs_reviewers": "--assign {value} shares the units among named people. Name them with --reviewers.",
    "auditor_also_reviews": "{name} is named as a reviewer and as an auditor, but an auditor edits nothing. Keep the "
    "name in one of --reviewers and --auditors.",
    "fewer_sheets_than_reviewers": "There are too few sheets for everyone, so these people get no units: {names}. "
    "Use --assign block to divide the sheets.",
    "nobody_named": "Nobody is named. Give a person's name with --{option}.",
    "share_and_count": "--share and --count both say how much to move. Give one of them.",
    "unknown_reviewer": "Nobody called '{name}' has a share or a decision in this review. Choose from: {names}.",
    "unknown_colleague": "'{name}' is new to this review, whose people are: {names}. Correct the spelling, or add "
    "--new to take on a new colleague.",
    "unknown_team_sheet": "The queue has no sheet called '{name}'. Choose from: {names}.",
    "reassign_to_self": "The items are {name}'s already. Name someone else with --to.",
    "units_for_auditor": "{name} is an auditor, and gets no units. Name a reviewer with --to, or move only audit "
    "points.",
    "points_for_editor": "{name} edits the map, and this queue keeps its audit points for auditors. Name an auditor "
    "with --to, or move only units.",
    "nothing_to_reassign": "No open item matches, so nothing was moved. Check the person and the sheets. Items that "
    "are decided must be reopened first.",
    "too_few_to_reassign": "--count asks for {count} items, but only {available} open ones match. Give a smaller "
    "number.",
    "nothing_to_reopen": "No decision of {name} matches, so nothing was reopened. Check the sheets and what to reopen. "
    "Another lead may have reopened them already.",
    "nothing_to_take_back": "There is no such change to take back. Check the name, and whether another lead has taken "
    "it back already.",
    "item_changed": "This item has been settled or decided again since you read it, so nothing was saved. Look at it "
    "again.",
    "lead_must_wait": "Nothing was done, because a job is running. Try again when it has ended.",
    "unknown_side": "'{name}' has no decision on this item. Choose from: {names}.",
    "settle_how": "An item is settled in one way. Give either whose decision to keep, a verdict on a unit, or a class.",
    "conflict_needs_choice": "A conflict cannot stay as it is. Say whose decision to keep, or give your own.",
    "overlap_needs_choice": "Overlapping work is settled by keeping one of its two decisions. Say whose.",
    "concern_few_errors": "Worth a look: {name} called {passed} of {count} units correct, where a careful review "
    "would be expected to find errors in about {expected}. Check a few of them.",
    "concern_quick_passes": "Worth a look: {name} called {passed} of {count} units correct at about {seconds} s each, "
    "where a careful review would be expected to find errors in about {expected}. Check a few of them.",
    "concern_contradicted": "Worth a look: at {contradictions} of {count} audit points in units that {name} called "
    "correct, the auditor saw another class than the map's. Check a few of those units.",
}
