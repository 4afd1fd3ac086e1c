"""The reasons for which a value can be trusted."""

from enum import StrEnum


class Ground(StrEnum):
    """Results store these names, so none is ever removed."""

    # It is a term of a sum that holds.
    SUM = "sum"
    # An e-invoice, or a QR code on the page, says the same.
    XML = "xml"
    QR = "qr"
    # Its check digits are valid. That confirms the reading, not whose it is.
    CHECKSUM = "checksum"
    # The document's parties are told apart.
    PARTY = "party"
    # It agrees with what is known of this supplier.
    SUPPLIER = "supplier"
    # It is the one whole value by a label of its own.
    LABEL = "label"
    # The scorer's probability for it passes the threshold.
    SCORE = "score"
    # Another engine, which did not see this answer, gave the same.
    SECOND_READER = "second_reader"
    # Someone typed or confirmed it.
    PERSON = "person"
