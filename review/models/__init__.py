from review.models.decisions import Correction, Revision
from review.models.doctypes import DocumentType, TypeVersion
from review.models.documents import Document, DocumentFile, OpenError, Sheet, SpotCheck, Status, Trigger
from review.models.exports import Delivery, DeliveryStatus, ExportBatch, Webhook
from review.models.history import AutoApproval, FoundBy, Hold, Sitting
from review.models.layouts import ExportLayout
from review.models.lessons import Lesson
from review.models.mails import Mail
from review.models.runs import Attempt, AttemptError, Run
from review.models.sources import Arrival, Mailbox, Security, Source, SourceKind
from review.models.stacks import Part, Stack
from review.models.suppliers import Company, FactKind, HoldPolicy, Origin, Particulars, Supplier, SupplierFact, Upkeep
from review.models.tabs import Tab
from review.models.texts import DocumentText
from review.models.tuning import Draft, Replay, ReplayItem, ReplayStatus, TypeExample

__all__ = [
    "Arrival",
    "Attempt",
    "AttemptError",
    "AutoApproval",
    "Company",
    "Correction",
    "Delivery",
    "DeliveryStatus",
    "Document",
    "DocumentFile",
    "DocumentText",
    "DocumentType",
    "Draft",
    "ExportBatch",
    "ExportLayout",
    "FactKind",
    "FoundBy",
    "Hold",
    "HoldPolicy",
    "Lesson",
    "Mail",
    "Mailbox",
    "OpenError",
    "Origin",
    "Part",
    "Particulars",
    "Replay",
    "ReplayItem",
    "ReplayStatus",
    "Revision",
    "Run",
    "Security",
    "Sheet",
    "Sitting",
    "Source",
    "SourceKind",
    "SpotCheck",
    "Stack",
    "Status",
    "Supplier",
    "SupplierFact",
    "Tab",
    "Trigger",
    "TypeExample",
    "TypeVersion",
    "Upkeep",
    "Webhook",
]
