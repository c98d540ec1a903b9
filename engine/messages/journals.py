"""Messages about the reviewers' journals."""

MESSAGES = {
    "journal_unavailable": "{path} cannot be opened now ({cause}). Leave it where it is, check that you may read it "
    "and that no other program has locked it, then try again.",
    "unknown_row_kind": "{path} has a decision of the kind '{kind}', which this release does not know. Update "
    "MapTriage.",
    "missing_journal": "No decisions of {names} were found beside {path}, which assigns work to them. If they have "
    "begun, copy their journals into its folder.",
    "misnamed_journal": "{path} looks like a journal of this queue, but its decisions are left out because of its "
    "name. Give it a name like {name}.",
    "queue_replaced": "{path} has been replaced by another queue since it was opened, so it takes no more decisions. "
    "Open it again.",
    "unknown_origin": "'{value}' is not the origin of a correction. Choose from: {choices}.",
    "unknown_event": "'{value}' is not a kind of event. Choose from: {choices}.",
    "bad_event": "The event's values cannot be saved as JSON ({cause}). Give text, finite numbers, lists and objects.",
    "unknown_sheet_index": "{path} has no sheet at position {value}. Give 0 to {limit}.",
    "journals_busy": "Someone else is changing the review of {path}, and has not finished. Try again in a moment.",
    "unknown_decision": "No journal of {path} has a decision with the id '{value}'. Give the decision_id of a row "
    "from decisions().",
    "already_undone": "The decision {value} was undone by {name}, so it is not in effect. Only their redo brings it "
    "back.",
    "already_revoked": "The decision {value} was already revoked by {name}. Restore it to put it in effect again.",
    "not_revoked": "The decision {value} is not revoked, so there is nothing to restore.",
    "points_are_final": "Added audit points cannot be taken back, since the sample could then be drawn again until "
    "it passes. Add them outside any group.",
    "unknown_points": "The journals of {path} have {count} decision(s) at audit points that were added in a journal "
    "that is not here. They are kept, but the answers do not count. Copy the journal of whoever added the points "
    "into the queue's folder. If it is lost, revoke those decisions.",
}
