"""Messages about carrying decisions over to a new queue, and about files that a job may not replace."""

MESSAGES = {
    "output_appeared": "{path} was written by another job while this one ran, and was not replaced. Choose another "
    "output, or run this job again.",
    "not_same_queue": "{path} is missing or damaged, and its journals cannot be shown to fit the new queue. Build it "
    "from the same map and options as before, or name it with --carry to take its corrections over.",
    "decisions_restored": "{path} equals a queue that was lost, so that queue's {count} decision(s) apply again.",
    "identity_inferred": "{path} is lost, and its journals do not record how it was built. Every decision fits the new "
    "queue, so all were kept. If the map, the units or --seed differed, the verdicts and audit answers are wrong.",
    "carry_no_review": "{path} is neither a queue nor a journal, and no journal beside it is named for it. Give "
    "--carry the old queue or one of its journals.",
    "carry_mixed": "The journals that are named for {path} belong to several queues. Give --carry one of the journals.",
    "carry_simulated": "{path} is a simulated review, whose decisions no person made. Give --carry a real one.",
    "carry_in_use": "{path} got a new decision while it was being carried over. Close that review, and run this job "
    "again.",
    "carry_other_ground": "The review {path} is not on the ground that {other} covers. Check --carry. If that queue is "
    "lost, build the new one in the CRS that it had.",
    "carry_classes": "The decisions of {path} use classes that the new legend lacks: {names}. Give the legend classes "
    "of these names, or list the old codes as aliases.",
    "carry_recoded": "Classes of {path} were matched with others of the new legend: {pairs}. Check that they mean the "
    "same.",
    "carry_assumed": "The CRS or the legend of {path} is unknown, so its corrections keep their coordinates and class "
    "codes. Check some of them on the new map.",
    "carry_off_map": "{count} correction(s) of {path} lie outside the new map, and stay only in the old journals.",
    "carry_no_effect": "{count} correction(s) of {path} were limited to a class and changed no pixel of the old map. "
    "They stay only in the old journals.",
    "carry_limited": "{count} correction(s) of {path} are limited to a class, and the old map is not there to show "
    "what they changed. They now change that class on the new map. Check them.",
    "carry_verdicts": "The verdicts on {count} unit(s) of {path} were not carried over, because the new queue is not "
    "known to have those units with the same pixels. {kept} were. Review the open units again.",
    "carry_answers": "The answers at {count} audit point(s) of {path} were not carried over, because they are not "
    "known to be part of the new map's sample. {kept} were. Answer the open points.",
    "carry_attributes": "{count} attribute edit(s) of {path} were not carried over, because no unit of the new queue "
    "belongs to a feature with the same id at the same place. They stay in the old journals.",
    "carry_assignments": "The assignments of {path} were not carried over. The new queue is divided only as "
    "--reviewers says.",
    "carry_no_journal": "{path} has no journal of {names}. If they have reviewed, put their journals beside it and run "
    "this job again.",
    "carry_damaged": "{path} is damaged ({cause}), and only {count} row(s) of it can be read. Ask its reviewer to "
    "check their work.",
    "carry_moved": "The old files of {path} were in the way. They are kept unchanged, under the name {other}.",
}
