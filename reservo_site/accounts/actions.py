"""The words for what the audit trail records."""

from django.utils.translation import gettext

from reservo_site.core.messages import N_

LABELS = {
    "annex_attached": N_("Attached an annex"),
    "annex_removed": N_("Removed an annex"),
    "approved": N_("Approved"),
    "assigned": N_("Changed the assignee"),
    "attached": N_("Attached it as an annex"),
    "cap_changed": N_("Changed a cap"),
    "collection_deleted": N_("Deleted a collection"),
    "collection_documents_removed": N_("Removed documents from a collection"),
    "collection_indexed": N_("Indexed a collection"),
    "collection_tuned": N_("Tuned a collection"),
    "context_deleted": N_("Deleted a context"),
    "context_put_first": N_("Put a context first"),
    "context_saved": N_("Saved a context"),
    "confirmed": N_("Confirmed a value"),
    "criterion_published": N_("Published a criterion"),
    "criterion_withdrawn": N_("Withdrew a criterion"),
    "deleted": N_("Deleted"),
    "edited": N_("Changed a value"),
    "draft_discarded": N_("Discarded a draft"),
    "exported": N_("Exported"),
    "failed": N_("Failed"),
    "findings_imported": N_("Imported findings"),
    "forgot": N_("Removed a lesson"),
    "password_changed": N_("Changed their password"),
    "password_reset": N_("Reset a password"),
    "published": N_("Published a version"),
    "question_saved": N_("Saved a question"),
    "question_state_changed": N_("Changed a question's state"),
    "rejected": N_("Rejected"),
    "reopened": N_("Reopened"),
    "replay_started": N_("Started a replay"),
    "rerun": N_("Ran it again"),
    "restored": N_("Restored a value"),
    "role_changed": N_("Changed a role"),
    "sample_findings_removed": N_("Removed the sample findings"),
    "saved_question_removed": N_("Removed a saved question"),
    "search_marked_unhelpful": N_("Marked a search as unhelpful"),
    "skipped": N_("Skipped"),
    "token_issued": N_("Created a token"),
    "token_revoked": N_("Revoked a token"),
    "type_chosen": N_("Changed the type"),
    "uploaded": N_("Uploaded"),
    "user_activated": N_("Activated a user"),
    "user_added": N_("Added a user"),
    "user_deactivated": N_("Deactivated a user"),
    "waived": N_("Waived an error"),
    "waiver_withdrawn": N_("Withdrew a waiver"),
    "webhook_added": N_("Added a webhook"),
    "webhook_paused": N_("Paused a webhook"),
    "webhook_removed": N_("Removed a webhook"),
    "webhook_resent": N_("Sent a delivery again"),
    "webhook_resumed": N_("Resumed a webhook"),
}


def action_label(action: str) -> str:
    return gettext(LABELS[action]) if action in LABELS else action.replace("_", " ").capitalize()
