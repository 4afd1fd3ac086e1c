from review.models.decisions import Correction, Revision
from review.models.doctypes import DocumentType, TypeVersion
from review.models.documents import Document, DocumentFile, OpenError, Sheet, SpotCheck, Status, Trigger
from review.models.exports import Delivery, DeliveryStatus, ExportBatch, Webhook
from review.models.lessons import Lesson
from review.models.mails import Mail
from review.models.runs import Attempt, AttemptError, Run
from review.models.tuning import Draft, Replay, ReplayItem, ReplayStatus

__all__ = [
    "Attempt",
    "AttemptError",
    "Correction",
    "Delivery",
    "DeliveryStatus",
    "Document",
    "DocumentFile",
    "DocumentType",
    "Draft",
    "ExportBatch",
    "Lesson",
    "Mail",
    "OpenError",
    "Replay",
    "ReplayItem",
    "ReplayStatus",
    "Revision",
    "Run",
    "Sheet",
    "SpotCheck",
    "Status",
    "Trigger",
    "TypeVersion",
    "Webhook",
]
