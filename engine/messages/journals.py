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
}
