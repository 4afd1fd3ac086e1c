from reservo_site.work.jobs import sweeper
from review.findings.services import undoing

sweeper(undoing.undo_abandoned)
