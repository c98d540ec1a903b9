"""The accuracy report: the audit's status, the review effort, charts and the HTML page."""
